"""A cap on the memory of pages. Chromium's own covers only the JavaScript heap."""

import os
import signal
import sys
from contextlib import suppress

from odysseus_web_mcp.messages.limits import MB
from odysseus_web_mcp.workers.confinement import private_bytes

MAX_PAGES_BYTES = 500 * MB  # of all open pages together


def kill_largest(renderers: list[int]) -> bool:
    """Kills the largest if together they are past the cap. Does nothing outside Linux."""
    if sys.platform != "linux":
        return False
    sizes = {pid: private_bytes(pid) for pid in renderers}
    if sum(sizes.values()) <= MAX_PAGES_BYTES:
        return False
    with suppress(OSError):
        os.kill(max(sizes, key=sizes.__getitem__), signal.SIGKILL)
    return True
