"""A whole run of the real engine, in this process."""

from dataclasses import dataclass

from tui_fuzzer.results import Report
from tui_fuzzer.runs import new_run
from tui_fuzzer.settings import Settings


@dataclass
class Ran:
    report: Report
    events: list

    def __getitem__(self, name):
        return next(each for each in self.report.properties if each.name == name)

    @property
    def statuses(self):
        return {each.name: each.status for each in self.report.properties}

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]


def run(root, target, ollama=None, task="fuzz", **changes):
    """With no `ollama` (a ScriptedOllama) there is no model."""
    model = {"model": ollama.name, "host": ollama.url} if ollama else {"model": "none"}
    started = new_run(Settings(target=str(root / target), **{"seed": 1, "fuzz_runs": 32, **model, **changes}))
    events = []
    try:
        return Ran(started.open(events.append, interactive=False, task=task).run(), events)
    finally:
        started.close()
