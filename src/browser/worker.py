"""The browser worker: one Chromium, driven by Playwright, which needs asyncio.

It never shuts down gracefully. At the first sign of an end it exits, and the janitor does the
rest, so that a crash, a kill and an orderly stop all take the one path.
"""

import asyncio
import os
import threading
from typing import BinaryIO, NoReturn

from odysseus_web_mcp.browser.advice import INSTALL_BOTH, unavailable
from odysseus_web_mcp.browser.janitor import Janitor
from odysseus_web_mcp.browser.messages import Launch, Quit
from odysseus_web_mcp.messages.failures import Failure
from odysseus_web_mcp.workers.confinement import exit_with_parent
from odysseus_web_mcp.workers.wire import READY, claim_pipes, read_message, write_message

# These would make Playwright show a window, or use a browser on another machine.
_MISLEADING_VARIABLES = ("PWDEBUG", "SELENIUM_REMOTE_URL")


def _listen(
    incoming: BinaryIO, inbox: asyncio.Queue[object], loop: asyncio.AbstractEventLoop
) -> None:
    """In a thread, so that the server's end is noticed even if the event loop is stuck."""
    try:
        message = read_message(incoming)
        while not isinstance(message, Quit):
            loop.call_soon_threadsafe(inbox.put_nowait, message)
            message = read_message(incoming)
    finally:
        os._exit(0)


async def _work(incoming: BinaryIO, outgoing: BinaryIO) -> None:
    inbox = asyncio.Queue[object]()
    loop = asyncio.get_running_loop()
    threading.Thread(target=_listen, args=(incoming, inbox, loop), daemon=True).start()
    write_message(outgoing, READY)
    wanted = await inbox.get()
    assert isinstance(wanted, Launch)
    try:
        from odysseus_web_mcp.browser.host import host_browser
    except ImportError:
        raise unavailable(f"Playwright is not installed. The user can {INSTALL_BOTH}.") from None
    janitor = Janitor(outgoing)
    for name in _MISLEADING_VARIABLES:
        os.environ.pop(name, None)
    os.environ.update(dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(janitor.scratch)))
    os.environ["NODE_OPTIONS"] = "--max-semi-space-size=1"  # keeps Playwright's driver small
    await host_browser(wanted, janitor, inbox, lambda message: write_message(outgoing, message))


def main() -> NoReturn:
    incoming, outgoing = claim_pipes()
    exit_with_parent()  # a fork of the server may keep the pipe open
    try:
        # Not asyncio.run, which would wait for Playwright's tasks to wind down.
        asyncio.new_event_loop().run_until_complete(_work(incoming, outgoing))
    except Failure as failure:
        write_message(outgoing, failure)
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
