"""After a deliberate change, look at the report and then run pytest with --snapshot-update."""

import pytest

from tests.widgets.scripted import FINDING_TURN, FIRST_TURN, REJECTION, SCORE, SETTINGS, Driver, ScriptedRun
from tui_fuzzer import events
from tui_fuzzer.app import FuzzerApp

STEERED = [*FIRST_TURN, *REJECTION, events.SteeringChanged({1: "Look at the total after a withdrawal."})]
FOUND = [*FIRST_TURN, *REJECTION, *FINDING_TURN]
SCENES = {
    "steered": ((80, 24), STEERED, [], {}),
    "finding": ((80, 24), FOUND, ["f4"], {}),
    "narrow": ((60, 20), FOUND, [], {}),
    "light": ((160, 48), [*FOUND, events.MutantsJudged(SCORE)], ["f4", "m", "down"], {"COLORFGBG": "0;15"}),
    "no_color": ((80, 24), FOUND, ["f4"], {"NO_COLOR": "1"}),
    "help": ((60, 20), [], ["f1"], {}),
}


@pytest.mark.parametrize("scene", SCENES)
def test_screen(snap_compare, monkeypatch, opening, scene):
    size, script, keys, environment = SCENES[scene]
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    run = ScriptedRun()

    async def play(pilot):
        screen = Driver(pilot, run)
        await screen.started()
        await screen.emit(*opening, *script)
        await screen.press(*keys)

    assert snap_compare(FuzzerApp(SETTINGS, run.make), terminal_size=size, run_before=play)
