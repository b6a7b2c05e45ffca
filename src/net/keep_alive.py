"""Has the system notice a dead connection, so that reusing one never costs a call its deadline.

Probes find one that dies while it is idle, and keep a router from forgetting it. One that died
since the last probe, as when a laptop changes network, is dropped once a request has gone
unacknowledged for a few seconds. The client then tries again on a new connection.
"""

import socket
import sys
from contextlib import suppress

import trio

_PROBE_AFTER_S = 15
_PROBE_EVERY_S = 3
_PROBES = 3
_UNACKNOWLEDGED_S = 5

# The TCP options, as numbers, since Python names only some of them on each system.
_OPTIONS = {
    "linux": {
        4: _PROBE_AFTER_S,  # TCP_KEEPIDLE
        5: _PROBE_EVERY_S,  # TCP_KEEPINTVL
        6: _PROBES,  # TCP_KEEPCNT
        18: _UNACKNOWLEDGED_S * 1000,  # TCP_USER_TIMEOUT
    },
    "darwin": {
        0x10: _PROBE_AFTER_S,  # TCP_KEEPALIVE
        0x101: _PROBE_EVERY_S,  # TCP_KEEPINTVL
        0x102: _PROBES,  # TCP_KEEPCNT
        0x80: _UNACKNOWLEDGED_S,  # TCP_RXT_CONNDROPTIME
    },
    "win32": {
        3: _PROBE_AFTER_S,  # TCP_KEEPIDLE
        17: _PROBE_EVERY_S,  # TCP_KEEPINTVL
        16: _PROBES,  # TCP_KEEPCNT
        5: _UNACKNOWLEDGED_S,  # TCP_MAXRT
    },
}


def keep_alive(stream: trio.SocketStream) -> None:
    stream.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for option, value in _OPTIONS.get(sys.platform, {}).items():
        with suppress(OSError):  # an older system may lack one
            stream.setsockopt(socket.IPPROTO_TCP, option, value)
