"""A run's progress as plain lines, for a CI log or a pipe."""

import os
import re
import sys
import time
from typing import TextIO

from tui_fuzzer import events
from tui_fuzzer.results import Property
from tui_fuzzer.text import counted, one_line, printable, shorten

_LONGEST_REPLY = 1_200
_CI_COMMAND = re.compile(r"(?m)(?<=##)(?=\w*\[)|^(\s*:)(?=:)")


def say(text: str = "", *, error: bool = False) -> None:
    """Print inert text in any locale. A reader that has gone away is no reason to abandon a run."""
    stream = sys.stderr if error else sys.stdout
    # CI runners obey `::command` and `##[command]` in a log.
    inert = _CI_COMMAND.sub(r"\1 ", printable(text))
    try:
        print(inert.encode(stream.encoding, "replace").decode(stream.encoding), file=stream, flush=True)
    except OSError:
        give_up_on(stream)


def give_up_on(stream: TextIO) -> None:
    """Or Python's own last flush would fail too, and change the exit code."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class Log:
    """An `Emit` that prints each step once."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._phase = ""
        self._standings: dict[str, str] = {}

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.RunStarted(run=number, root=root, settings=settings):
                self._line("run", f"{number}: {settings.target} in {root}")
            case events.HarnessReady(functions=functions, test_file=test_file, sandbox=sandbox):
                self._line("harness", f"{counted(len(functions), 'function')}, {test_file}, sandbox: {sandbox}")
            case events.ModelReady(name=name, mode=mode, remote=remote):
                self._line("model", f"{name}, {mode} mode" + (f"; the source is sent to {remote}" if remote else ""))
            case events.PhaseChanged(phase=phase) if phase != self._phase:
                self._phase = phase
                self._line("phase", phase)
            case events.Notice(text=text, level=level):
                self._line(level, text)
            case events.TurnStarted(turn=turn, max_turns=max_turns):
                self._line("turn", f"{turn}/{max_turns}")
            case events.ModelReading() if event.is_long:
                self._line("waiting", event.words)
            case events.ReplyFinished(text=text):
                self._line("model", shorten(text, _LONGEST_REPLY))
            case events.ToolCalled(name=name, detail=detail):
                self._line("tool", one_line(f"{name} {detail}"))
            case events.ToolAnswered(text=text, ok=False):
                self._line("answer", shorten(one_line(text), 200))
            case events.DraftRejected(reason=reason):
                self._line("rejected", shorten(one_line(reason), 200))
            case events.TestFileChanged(version=version, author=author):
                self._line("test file", f"version {version}, by the {author}")
            case events.RuleTranslated(rule=rule, translation=translation):
                self._line("rule", f"{rule}\n" + (f"checked as: {translation}" if translation else "not expressible"))
            case events.PropertiesJudged(properties=properties):
                for judged in properties:
                    self._verdict(judged)

    def _verdict(self, judged: Property) -> None:
        if self._standings.get(judged.name) != judged.standing:
            self._standings[judged.name] = judged.standing
            self._line(judged.standing, one_line(f"{judged.name}: {judged.statement}"))

    def _line(self, label: str, text: str) -> None:
        minutes, seconds = divmod(int(time.monotonic() - self._started), 60)
        margin = f"{minutes:3}:{seconds:02} {label:<11}"
        for line in filter(str.strip, printable(text).splitlines()):
            say(f"{margin} {line.rstrip()}")
            margin = "|".rjust(len(margin))
