"""The flags that several commands share, and the rule that a target needs no command before it."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

import click
from click.shell_completion import CompletionItem

from tui_fuzzer.config import Values
from tui_fuzzer.settings import Mode, Settings

_F = TypeVar("_F", bound=Callable[..., Any])
_DEFAULT = Settings()
DEFAULT_COMMAND = "fuzz"

MODEL = click.option(
    "--model",
    metavar="NAME",
    help=f"An Ollama model, hf:ORG/REPO, a folder, a .gguf file, or none.  [{_DEFAULT.model}]",
)
HOST = click.option("--host", metavar="URL", help="The Ollama server.  [OLLAMA_HOST, else a local one]")
YES = click.option("--yes", "-y", is_flag=True, help="Fetch what is missing without asking.")


def _permit_no_sandbox(_context: click.Context, _option: click.Parameter, given: bool) -> None:
    if given:
        from tui_fuzzer.toolchain.sandbox import permit_no_sandbox

        permit_no_sandbox()


# Not a setting, so that neither a project's file nor a journal can give this consent.
_NO_SANDBOX = click.option(
    "--no-sandbox",
    is_flag=True,
    expose_value=False,
    callback=_permit_no_sandbox,
    help="Run even if no sandbox works on this machine.",
)

# None of these has a default of its own, so that a flag that was not typed leaves the other sources their say.
_RUN_FLAGS = (
    click.option("--function", metavar="NAME", help="Test only this function."),
    click.option("--rule", "rules", metavar="TEXT", multiple=True, help="A property in plain English. Repeatable."),
    click.option("--fixture", metavar="FILE:CONTRACT", type=click.Path(), help="Deploy with your own base test."),
    MODEL,
    HOST,
    click.option(
        "--mode",
        type=click.Choice(get_args(Mode)),
        help=f"The model writes Solidity (tools), or answers questions (claims).  [{_DEFAULT.mode}]",
    ),
    click.option("--num-ctx", type=int, metavar="TOKENS", help=f"The model's context.  [{_DEFAULT.num_ctx}]"),
    click.option("--max-turns", type=int, metavar="N", help=f"The most turns to take.  [{_DEFAULT.max_turns}]"),
    click.option("--fuzz-runs", type=int, metavar="N", help=f"Runs of each property.  [{_DEFAULT.fuzz_runs}]"),
    click.option("--timeout", type=float, metavar="SECONDS", help=f"For each forge run.  [{_DEFAULT.timeout}]"),
    click.option("--seed", type=int, metavar="N", help="Seed the fuzzer and the model."),
    click.option("--keep-going/--no-keep-going", default=None, help="Do not stop at the first counterexample."),
    click.option(
        "--builtins/--no-builtins",
        default=None,
        help="Add and list built-in properties. Those already kept run anyway, and show if they fail.  [on]",
    ),
    click.option(
        "--waive",
        metavar="FUNCTION",
        multiple=True,
        help="Record that this function is not expected to succeed here. Repeatable.",
    ),
    click.option(
        "--accept-changes",
        is_flag=True,
        default=None,
        help="Rewrite the snapshots that your change broke, and retire built-in properties that no longer apply.",
    ),
    _NO_SANDBOX,
    click.option("--headless", is_flag=True, help="Print plain lines, as when the output is no terminal."),
    click.option("--json", "json_path", metavar="FILE", type=click.Path(path_type=Path), help="Write the report here."),
)


def run_flags(command: _F) -> _F:
    for flag in reversed(_RUN_FLAGS):
        command = flag(command)
    return command


def typed(flags: Mapping[str, object]) -> Values:
    return {key: value for key, value in flags.items() if value not in (None, ())}


class Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        own = (*self.commands, "--help", "-h", "--version")
        is_default = args[0] not in own if args else not ctx.resilient_parsing
        return super().parse_args(ctx, [DEFAULT_COMMAND, *args] if is_default else args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        parameters = [*self.commands[DEFAULT_COMMAND].params, *self.get_params(ctx)]
        options = (each.get_help_record(ctx) for each in parameters if isinstance(each, click.Option))
        with formatter.section("Options"):
            formatter.write_dl([record for record in options if record])
        self.format_commands(ctx, formatter)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        found = super().shell_complete(ctx, incomplete)
        if incomplete.startswith("-"):
            return found + self.commands[DEFAULT_COMMAND].shell_complete(ctx, incomplete)
        # Not both, because the shells drop every other offer when asked for files.
        return found or [CompletionItem(incomplete, type="file")]
