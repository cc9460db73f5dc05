"""Regenerates the pictures from the real app, real forge and a real model: `make screenshots`."""

import asyncio
import os
import shutil
import sys
import tempfile
from pathlib import Path

from tui_fuzzer.app import FuzzerApp
from tui_fuzzer.runs import new_run
from tui_fuzzer.settings import Settings
from tui_fuzzer.templates import SKELETONS
from tui_fuzzer.toolchain.setup import FALLBACK_MODEL

HERE = Path(__file__).parent.resolve()


async def until(pilot, condition):
    while not condition():
        await pilot.pause(0.3)
    await pilot.pause(0.5)


def save(app, name):
    # Without the web font, which a viewer would have to fetch.
    svg = app.export_screenshot(simplify=True)
    start, end = svg.index("@font-face"), svg.index(".terminal-", svg.index("@font-face"))
    (HERE / f"{name}.svg").write_text((svg[:start] + svg[end:]).replace("<svg ", '<svg xml:space="preserve" ', 1))


async def capture(model):
    app = FuzzerApp(Settings(target="src/Escrow.sol", model=model, seed=1), new_run)
    async with app.run_test(size=(132, 38)) as pilot:
        await until(pilot, lambda: app.state.report)
        await pilot.press("f4")
        await pilot.pause(0.5)
        save(app, "finding")

        await pilot.press("i", *"totalPaid never decreases", "enter")
        await until(pilot, lambda: any(each.origin == "user" for each in app.state.properties))
        await pilot.press("f5", "i")
        await pilot.pause(0.5)
        save(app, "steered")

        await pilot.resize_terminal(60, 20)
        await pilot.press("f4")
        await pilot.pause(0.5)
        save(app, "narrow")
    app.link.wait()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(shutil.copytree(SKELETONS / "example", Path(folder) / "escrow"))
        asyncio.run(capture(sys.argv[1] if sys.argv[1:] else FALLBACK_MODEL))
