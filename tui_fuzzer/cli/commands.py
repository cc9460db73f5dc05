"""Every command. Each returns its exit code."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click
from click.shell_completion import get_completion_class
from msgspec.structs import replace

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.cli.options import DEFAULT_COMMAND, HOST, MODEL, YES, Commands, run_flags, typed
from tui_fuzzer.cli.running import Request, carry_out, surrounding_project
from tui_fuzzer.config import Values, as_settings, chosen, resumed_settings
from tui_fuzzer.errors import Stopped
from tui_fuzzer.foundry.root import project_root, split_target
from tui_fuzzer.headless import say
from tui_fuzzer.runs import Run, new_run, resumed_run
from tui_fuzzer.settings import Settings
from tui_fuzzer.signals import on_ending_signals


@click.group(
    cls=Commands,
    options_metavar="[TARGET[:Contract] | COMMAND]",
    subcommand_metavar="[OPTIONS]",
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 110},
    epilog="Exit codes: 0 held, 1 counterexample, 2 error, 3 suspect or inconclusive, 128+N after signal N.",
)
@click.version_option(package_name="tui-fuzzer", message="%(prog)s %(version)s")
def commands() -> None:
    """A local model writes Foundry fuzz tests for one contract, and execution decides.

    Start with `tui-fuzzer src/Vault.sol`, or give no target and pick one from a list.
    """


@commands.command(DEFAULT_COMMAND, hidden=True)
@click.argument("target", type=click.Path(), default="")
@run_flags
def fuzz(target: str, headless: bool, json_path: Path | None, **flags: Any) -> int:
    """Fuzz one contract."""
    return _start(Request(target, headless, json_path), typed(flags))


@commands.command()
@click.argument("target", type=click.Path())
@run_flags
def skeleton(target: str, headless: bool, json_path: Path | None, **flags: Any) -> int:
    """Write the harness and the test file, and stop."""
    return _start(Request(target, True, json_path, "skeleton"), typed(flags))


@commands.command()
@click.argument("target", type=click.Path())
@run_flags
def mutate(target: str, headless: bool, json_path: Path | None, **flags: Any) -> int:
    """Count the planted faults that the properties catch."""
    return _start(Request(target, True, json_path, "mutate"), typed(flags))


@commands.command()
@click.argument("run", type=int, required=False)
@run_flags
def resume(run: int | None, headless: bool, json_path: Path | None, **flags: Any) -> int:
    """Continue a run, by default the latest.

    Flags that are not given keep that run's values.
    """

    def prepare(_: CancelToken) -> Run:
        return resumed_run(project_root(Path.cwd()), run, lambda old: resumed_settings(old, typed(flags), _warn))

    return carry_out(Request("", headless, json_path), prepare)


@commands.command()
@YES
@run_flags
def demo(yes: bool, headless: bool, json_path: Path | None, **flags: Any) -> int:
    """Set up, then fuzz a bundled example that has a bug."""
    from tui_fuzzer.cli.installing import EXAMPLE, EXAMPLE_TARGET, copy_example, set_up

    def prepare(cancel: CancelToken) -> Run:
        values = chosen(typed(flags), EXAMPLE, _warn)
        settings = as_settings(values)
        model = set_up(settings.model if "model" in values else None, settings.host, yes, cancel)
        folder = copy_example()
        say(f"The example project is in {folder}")
        return new_run(replace(settings, model=model, target=str(folder / EXAMPLE_TARGET)))

    return carry_out(Request(EXAMPLE_TARGET, headless, json_path), prepare)


@commands.command()
@YES
@MODEL
@HOST
def setup(yes: bool, **flags: Any) -> int:
    """Fetch whatever is missing: forge, solc, Ollama, the model."""
    from tui_fuzzer.cli.installing import set_up

    def work(cancel: CancelToken) -> int:
        values = chosen(typed(flags), surrounding_project(Path.cwd()), _warn)
        settings = as_settings(values)
        model = set_up(settings.model if "model" in values else None, settings.host, yes, cancel)
        say("Everything is ready." if model == settings.model else f"Everything is ready for --model {model}")
        return 0

    return _stoppable(work)


@commands.command()
@MODEL
@HOST
def doctor(**flags: Any) -> int:
    """Show what is installed, and what to do about the rest."""
    from tui_fuzzer.toolchain.doctor import checkup

    def work(cancel: CancelToken) -> int:
        settings = as_settings(chosen(typed(flags), surrounding_project(Path.cwd()), _warn))
        checks = checkup(settings.model, settings.host, cancel)
        for check in checks:
            lines = f"{check.detail}\n{check.remedy}".strip().replace("\n", "\n" + " " * 16)
            say(f"{'ok' if check.ok else 'FAIL':<6}{check.name:<10}{lines}")
        return 0 if all(check.ok for check in checks) else 2

    return _stoppable(work)


@commands.command()
def runs() -> int:
    """List this project's runs."""
    from tui_fuzzer.cli.history import listing

    say(listing(project_root(Path.cwd())))
    return 0


@commands.command()
@click.argument("run", type=int, required=False)
@click.option("--format", "format_name", type=click.Choice(["markdown", "json", "junit", "sarif"]), default="markdown")
def report(run: int | None, format_name: str) -> int:
    """Print a run's report, by default the latest's."""
    from tui_fuzzer.cli.history import print_report

    print_report(project_root(Path.cwd()), run, format_name)
    return 0


@commands.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> int:
    """Print the script for shell completion.

    For bash, add this to ~/.bashrc: eval "$(tui-fuzzer completion bash)"
    """
    script = get_completion_class(shell)
    assert script
    click.echo(script(commands, {}, "tui-fuzzer", "_TUI_FUZZER_COMPLETE").source())
    return 0


def _start(request: Request, flags: Values) -> int:
    def prepare(_: CancelToken) -> Run | Settings:
        root = surrounding_project(Path(split_target(request.target)[0]))
        settings = replace(as_settings(chosen(flags, root, _warn)), target=request.target)
        return new_run(settings) if request.target else settings

    return carry_out(request, prepare)


def _stoppable(work: Callable[[CancelToken], int]) -> int:
    cancel = CancelToken()
    with on_ending_signals(cancel.cancel) as received, suppress(Stopped):
        return work(cancel)
    return 128 + (received.number or 0)


def _warn(text: str) -> None:
    say(f"warning: {text}", error=True)
