from msgspec.structs import replace

from tests.widgets.scripted import BUILTINS, CALLS, FINDING, FINDING_TURN, SCORE, driving
from tui_fuzzer import commands, events
from tui_fuzzer.results import WAIVED, Blocker, CallCount, Status


async def test_a_finding_is_saved_accepted_or_dismissed_with_a_reason(opening):
    async with driving([*opening, *FINDING_TURN], (80, 24)) as screen:
        await screen.press("f4")
        assert all(step in screen.text("PropertiesPane") for step in FINDING.story)
        await screen.press("s", "a", "d", "escape", "d", "enter", "o", "k", "enter")
        await screen.press("down", "s", "a")
        assert screen.run.sent == [
            commands.SaveRegression(FINDING.name),
            commands.Confirm(FINDING.name),
            commands.Dismiss(FINDING.name, "ok"),
        ]


async def test_the_engines_answer_shows_even_while_the_conversation_is_hidden(opening):
    async with driving([*opening, *FINDING_TURN], (80, 24)) as screen:
        await screen.press("f4")
        await screen.emit(events.Notice("Saved [it]."))
        await screen.until(lambda: "Saved [it]." in screen.text())


async def test_selecting_shows_the_code_until_the_user_goes_back_to_steering(opening):
    async with driving([*opening, *FINDING_TURN]) as screen:
        code = screen.app.cockpit.code
        await screen.press("f4", "down", "down")
        assert (code.file, code.cursor + 1) == (BUILTINS[1].file, BUILTINS[1].line)
        await screen.press("i")
        assert code.file == FINDING.file
        await screen.press("f4", "enter")
        assert code.has_focus
        assert code.file == BUILTINS[1].file


async def test_a_new_finding_does_not_take_the_selection(opening):
    async with driving([*opening, *FINDING_TURN]) as screen:
        await screen.press("f4")
        await screen.emit(events.PropertiesJudged((replace(FINDING, name="other"), FINDING), CALLS))
        await screen.press("a")
        assert screen.run.sent == [commands.Confirm(FINDING.name)]


async def test_a_story_taller_than_the_pane_can_be_read_to_its_end(opening):
    long = replace(FINDING, story=tuple(f"step {number}." for number in range(12)))
    async with driving([*opening, events.PropertiesJudged((long, *BUILTINS), CALLS)], (80, 24)) as screen:
        await screen.press("f4")
        assert "step 11." not in screen.text("PropertiesPane")
        await screen.press(*["down"] * 6)
        assert "step 11." in screen.text("PropertiesPane")


async def test_mutants_are_shown_by_the_property_that_killed_them(opening):
    async with driving([*opening, events.MutantsJudged(SCORE)]) as screen:
        for expected in ("killed 1 of 3", "line 18: -= → +=", "kills 0", "timed out on line 12"):
            assert expected in screen.text("PropertiesPane")
        await screen.press("f4", "m", "down")
        assert "▌◆ 17" in screen.text("CodePane")


async def test_a_function_that_never_succeeded_shows_its_guard_and_is_waived(opening):
    stuck = CallCount(0, 9, Blocker("[not] listed", "src/Vault.sol", 12))
    calls = {"sweep()": stuck, "skim()": replace(stuck, excuse=WAIVED), "deposit()": CallCount(5, 0)}
    async with driving([*opening, events.PropertiesJudged(BUILTINS, calls)]) as screen:
        await screen.press("f4", "c", "down")
        assert 'stopped by "[not] listed" at src/Vault.sol:12' in screen.text("PropertiesPane")
        await screen.press("w", "down", "w", "down", "w")
        assert screen.run.sent == [commands.Waive("sweep()"), commands.Waive("skim()", waived=False)]


async def test_snapshots_are_counted_apart_and_a_change_can_be_accepted(opening):
    snapshots = (replace(FINDING, status=Status.SUSPECT, snapshot=True), replace(BUILTINS[0], snapshot=True))
    async with driving(
        [*opening, events.PropertiesJudged((*snapshots, replace(BUILTINS[0], name="real")), CALLS)]
    ) as screen:
        assert "✓ 1 holds  ≡ 1 snapshot" in screen.text()
        await screen.press("f4", "A")
        assert screen.run.sent == [commands.AcceptChanges()]
