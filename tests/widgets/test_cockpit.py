from contextlib import nullcontext
from types import SimpleNamespace

from msgspec.structs import replace
from textual.geometry import Size

from tests.widgets.scripted import CALLS, FINDING, FINDING_TURN, REPORT, driving
from tui_fuzzer import commands, events
from tui_fuzzer.results import CallCount, Diagnostic, Tokens
from tui_fuzzer.widgets.conversation import KEPT_ENTRIES
from tui_fuzzer.widgets.layout import PANES, layout_for


def shown(screen):
    return {name for name in PANES if screen.app.cockpit.query_one(f"#{name}").region.area}


def test_a_standard_terminal_is_the_smallest_with_panes_side_by_side():
    sizes = [(60, 20), (79, 50), (80, 24), (200, 24), (160, 48)]
    assert [layout_for(Size(*size)) for size in sizes] == ["tabs", "tabs", "stacked", "stacked", "wide"]


async def test_panes_follow_resizing_and_every_one_is_reached_by_tab(opening):
    async with driving(opening) as screen:
        assert shown(screen) == set(PANES)
        await screen.pilot.resize_terminal(80, 24)
        assert shown(screen) == {"conversation", "code", "forge"}
        await screen.press("f3", "z")
        assert shown(screen) == {"code"}
        await screen.press("z", "i")
        await screen.pilot.resize_terminal(60, 20)
        for name in (*PANES, "conversation"):
            await screen.press("tab")
            assert shown(screen) == {name}
        assert screen.app.focused is screen.app.cockpit.steering


async def test_keys_become_commands(opening, monkeypatch):
    server = SimpleNamespace(models=lambda: ["tiny:1b", "large:70b"])
    monkeypatch.setattr("tui_fuzzer.toolchain.ollama.open_server", lambda *_: nullcontext(server))
    async with driving(opening, (80, 24)) as screen:
        await screen.press("ctrl+s")
        assert "^S continue" in screen.text("StatusLine")
        await screen.press("ctrl+s", "ctrl+t", "ctrl+r", "f8")
        for key, typed in (("f6", "la"), ("f6", "x:1"), ("f7", "wi"), ("f7", ""), ("f9", "cl")):
            await screen.press(key)
            await screen.until(lambda: "Filter" in screen.text() and "Looking" not in screen.text())
            await screen.press(*typed, "enter")
        await screen.press("f1", "ctrl+g", "escape")
        assert screen.run.sent == [
            commands.Pause(True),
            commands.Pause(False),
            commands.AddTurns(4),
            commands.RunForge(),
            commands.Mutate(),
            commands.UseModel("large:70b"),
            commands.UseModel("x:1"),
            commands.UseFunction("withdraw"),
            commands.UseFunction(None),
            commands.UseMode("claims"),
            commands.Stop(),
        ]


async def test_the_palette_withdraws_a_message_whatever_it_holds(opening):
    async with driving(opening) as screen:
        screen.app.cockpit.steering.text = "[/x] [@click=app.quit] \\"
        await screen.press("enter", "ctrl+p")
        await screen.until(lambda: "Add turns" in screen.text())
        await screen.press(*"withdr")
        await screen.until(lambda: "Withdraw pending" in screen.text() and "Add turns" not in screen.text())
        await screen.press("enter")
        await screen.until(lambda: not screen.run.pending)
        assert screen.run.sent[-1] == commands.Withdraw(1)


async def test_a_streamed_reply_is_replaced_by_its_prose(opening):
    async with driving(opening) as screen:
        await screen.emit(events.ReplyChunk("Let me look. "), events.ReplyChunk('{"name": "read'))
        assert 'Let me look. {"name": "read' in screen.text()
        await screen.emit(events.ReplyFinished("Let me look.", Tokens(), 9))
        assert screen.text().count("Let me look.") == 1
        assert '"name"' not in screen.text()


async def test_new_output_leaves_a_reader_in_place_and_old_entries_go(opening):
    def notices(start, count):
        return [events.Notice(f"note {number}") for number in range(start, start + count)]

    async with driving([*opening, *notices(0, KEPT_ENTRIES)], (80, 24)) as screen:
        await screen.press("pageup")
        reading = screen.text("Conversation")
        await screen.emit(*notices(KEPT_ENTRIES, 50))
        assert screen.text("Conversation").count("note") > 5
        assert screen.text("Conversation").split()[:8] == reading.split()[:8]
        assert len(screen.app.cockpit.conversation.blocks) == KEPT_ENTRIES
        await screen.press("f2", "end")
        await screen.emit(events.Notice("the latest"))
        assert "the latest" in screen.text("Conversation")


async def test_text_from_outside_stays_text(opening):
    hostile = "a[owner] [/x] [@click=app.quit]\x1b[31m\u202e"
    judged = replace(FINDING, name=hostile, statement=hostile, evidence=hostile, story=(hostile,), source=hostile)
    script = [
        events.Notice(hostile),
        events.ToolCalled(hostile, hostile),
        events.ToolAnswered(hostile, hostile, False),
        events.ModelReady(hostile, "tools", hostile),
        events.DraftRejected(hostile, hostile, (Diagnostic(FINDING.file, 1, hostile),)),
        events.ForgeRan(hostile),
        events.SteeringChanged({1: hostile}),
        events.PropertiesJudged((judged,), CALLS | {hostile: CallCount()}),
        events.PhaseChanged(hostile),
    ]
    async with driving([*opening, *script]) as screen:
        for part in ("Conversation", "CodePane", "PropertiesPane", "ForgeTail", "PendingMessages", "StatusLine"):
            assert "a[owner] [/x] [@click=app.quit]" in screen.text(part), part
        await screen.emit(events.RunEnded(replace(REPORT, summary=hostile, properties=(judged,))))
        assert not {"\x1b", "\u202e"} & set(screen.text())


async def test_the_narrowest_status_line_names_the_sandbox_and_says_that_source_leaves(opening):
    remote = events.ModelReady("hf:Some/Very-Long-Model-Name-Instruct", "tools", "gpu.example.org")
    async with driving([*opening, remote, *FINDING_TURN], (60, 20)) as screen:
        for expected in ("source sent to gpu.", "sandbox: landlock", "counterexample", "turn 3/12", "1:11"):
            assert expected in screen.text("StatusLine")
