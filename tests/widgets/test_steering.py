import pytest
from textual.events import Key, Paste

from tests.widgets.scripted import driving
from tui_fuzzer import commands, events
from tui_fuzzer.limits import MAX_MESSAGE_CHARACTERS


async def test_a_message_is_pending_until_it_is_delivered(opening):
    async with driving(opening, (80, 24)) as screen:
        await screen.press("enter", "g", "ctrl+j", "o", "enter")
        assert screen.run.sent == [commands.Steer("g\no")]
        assert "pending 1 g o" in screen.text()
        await screen.emit(events.SteeringChanged({}), events.SteeringDelivered("go on"))
        assert "pending" not in screen.text()
        assert "» go on" in screen.text("Conversation")


async def test_a_burst_of_keys_keeps_its_order(opening):
    async with driving(opening, (80, 24)) as screen:
        for key in (*"ab", "ctrl+j", *"cd", "enter", "e"):
            screen.app.post_message(Key(key, key if len(key) == 1 else None))
        await screen.until(lambda: screen.app.cockpit.steering.text.endswith("e") and screen.run.sent)
        assert screen.run.sent == [commands.Steer("ab\ncd")]


async def test_pending_messages_are_edited_and_withdrawn(opening):
    async with driving(opening, (80, 24)) as screen:
        await screen.press("a", "enter", "b", "enter")
        await screen.press("up", "c", "enter")
        assert list(screen.run.pending.values()) == ["a", "bc"]
        await screen.press("ctrl+x")
        assert list(screen.run.pending.values()) == ["a"]


async def test_history_reaches_into_a_resumed_run_and_keeps_what_was_typed(opening):
    async with driving(history=[*opening, events.SteeringDelivered("old"), events.SteeringDelivered("new")]) as screen:
        seen = []
        for key in ("x", "up", "up", "up", "down", "down"):
            await screen.press(key)
            seen.append(screen.app.cockpit.steering.text)
        assert seen == ["x", "new", "old", "old", "new", "x"]


async def test_a_paste_is_one_inert_message_and_one_too_long_is_kept(opening):
    async with driving(opening) as screen:
        screen.app.post_message(Paste("one\r\x1b[31mtwo\r"))
        await screen.until(lambda: screen.app.cockpit.steering.text)
        await screen.press("enter")
        screen.app.cockpit.steering.text = long = "x" * (MAX_MESSAGE_CHARACTERS + 1)
        await screen.press("enter")
        assert screen.run.sent == [commands.Steer("one\ntwo")]
        assert screen.app.cockpit.steering.text == long
        await screen.until(lambda: "the limit is 4,000" in screen.text())


@pytest.mark.parametrize("key", ["escape", "ctrl+g"])
async def test_stopping_keeps_the_typed_text(opening, key):
    async with driving(opening, (80, 24)) as screen:
        await screen.press("a", key)
        assert screen.run.sent == [commands.Stop()]
        assert screen.app.cockpit.steering.text == "a"
        assert screen.app.is_running
