"""Network calls that can be stopped at once."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import Stopped

T = TypeVar("T")


def wait_for(work: Coroutine[Any, Any, T], cancel: CancelToken) -> T:
    """A blocking client cannot be woken while the server is silent. A task on a private event loop can."""
    if cancel.cancelled:
        work.close()
        raise Stopped
    with asyncio.Runner() as runner:
        loop = runner.get_loop()
        task = loop.create_task(work)
        try:
            with cancel.interrupting(lambda: loop.call_soon_threadsafe(task.cancel)):
                return loop.run_until_complete(task)
        except asyncio.CancelledError:
            raise Stopped from None
        except Exception:
            cancel.check()  # Stopping may end our own server before the task hears of it.
            raise
