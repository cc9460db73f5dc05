"""From the settings as given to settings that can run."""

import asyncio
from typing import TYPE_CHECKING

from msgspec.structs import replace
from textual.app import App

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError, Stopped
from tui_fuzzer.settings import NO_MODEL, Settings

if TYPE_CHECKING:
    from tui_fuzzer.toolchain.setup import Part


async def complete(app: App[None], settings: Settings, cancel: CancelToken) -> Settings:
    """Raises Stopped if the user backs out. Setup comes first, because listing the contracts needs forge."""
    while True:
        parts, problem = await asyncio.to_thread(_missing, settings, cancel)
        cancel.check()
        if not parts and not problem:
            break
        from tui_fuzzer.widgets.starting.setup_screen import SetupScreen

        settings = replace(settings, model=_answer(await app.push_screen_wait(SetupScreen(settings, parts, problem))))
    await _settle_sandbox(app, settings)
    if settings.target:
        return settings
    from tui_fuzzer.widgets.choices import contracts
    from tui_fuzzer.widgets.picker import Picker

    found = await asyncio.to_thread(contracts, cancel)
    picker = Picker("Which contract?", "Type to filter", lambda _: found)
    return replace(settings, target=_answer(await app.push_screen_wait(picker)))


async def _settle_sandbox(app: App[None], settings: Settings) -> None:
    from tui_fuzzer.toolchain import sandbox

    while not sandbox.is_permitted(await asyncio.to_thread(sandbox.active_sandbox)):
        from tui_fuzzer.toolchain.setup import sandbox_parts
        from tui_fuzzer.widgets.starting.sandbox_screen import RUN, SandboxScreen
        from tui_fuzzer.widgets.starting.setup_screen import SetupScreen

        parts = sandbox_parts()
        question = SandboxScreen(sandbox.no_sandbox_error().cause, can_fetch=bool(parts))
        if _answer(await app.push_screen_wait(question)) == RUN:
            sandbox.permit_no_sandbox()
        else:
            # However that ends, the question comes back unless there is a sandbox by then.
            await app.push_screen_wait(SetupScreen(replace(settings, model=NO_MODEL), parts, leave="Back"))


def _missing(settings: Settings, cancel: CancelToken) -> tuple[list["Part"], str]:
    from tui_fuzzer.toolchain.setup import missing_parts

    try:
        return missing_parts(settings.model, settings.host, cancel), ""
    except FuzzerError as error:
        return [], str(error)


def _answer(choice: str | None) -> str:
    if choice is None:
        raise Stopped
    return choice
