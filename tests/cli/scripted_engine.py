"""The real command line around a session that plays a script, so that each ending can be had at will."""

import os
import threading

import tui_fuzzer.session
from tests.support.sample_run import BROKEN, HOLDS, progress, report
from tui_fuzzer.cli import main
from tui_fuzzer.events import Notice, RunEnded, RunStarted
from tui_fuzzer.results import Outcome, StopReason


class ScriptedSession:
    def __init__(self, settings, emit, *, root, run, run_folder, interactive, history, task):
        self._emit = emit
        self._opening = [RunStarted(run, str(root), settings), Notice(f"{task} after {len(history)} events")]
        self._quit = threading.Event()

    def send(self, command):
        self._quit.set()

    def run(self):
        ending = os.environ["ENDING"]
        properties = (HOLDS,) if ending in ("held", "wait") else (HOLDS, BROKEN)
        for event in (*self._opening, *progress(properties)):
            self._emit(event)
        if ending == "crash":
            raise KeyError("surprise")
        if ending == "wait":
            self._emit(Notice("waiting"))
            self._quit.wait(60)
            result = report(Outcome.INCONCLUSIVE, properties, stop_reason=StopReason.STOPPED)
        else:
            result = report(Outcome(ending), properties)
        self._emit(RunEnded(result))
        return result


if __name__ == "__main__":
    tui_fuzzer.session.Session = ScriptedSession
    main()
