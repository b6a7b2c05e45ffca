"""On Linux, a parser gives up the network, running programs and writing, for good.

Seccomp and Landlock each do so alone where they can, and either is left out where the kernel
lacks it. Reading stays: imports, fonts and language data need it.
"""

import ctypes
import os
import struct
import sys

from odysseus_web_mcp.workers import seccomp

_PRCTL_NO_NEW_PRIVS = 38
_CAPABILITY_VERSION_3 = 0x20080522
_READING_CAPABILITIES = 0b110  # DAC_OVERRIDE and DAC_READ_SEARCH: the install may be another user's
_SECCOMP_SET_FILTER, _SECCOMP_ALL_THREADS = 1, 1
_LANDLOCK_CREATE_RULESET, _LANDLOCK_RESTRICT_SELF, _LANDLOCK_ASK_VERSION = 444, 446, 1
_LANDLOCK_READING = 0b1100  # READ_FILE and READ_DIR
# How many rights over files each version knows. Later ones know at least as many as the last.
_LANDLOCK_FILE_RIGHTS = {1: 13, 2: 14, 3: 15, 4: 15, 5: 16}


def enter() -> None:
    """Call it before any thread starts: Landlock binds only this thread and its later ones."""
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a crash would write the page to disk
        sys.dont_write_bytecode = True
        _call("prctl", _PRCTL_NO_NEW_PRIVS, 1, 0, 0, 0)
        _drop_capabilities()
        _enter_landlock()
        _enter_seccomp(os.uname().machine)


def landlock_version() -> int:
    """0 where the kernel has none."""
    return max(0, _call("syscall", _LANDLOCK_CREATE_RULESET, 0, 0, _LANDLOCK_ASK_VERSION))


def _drop_capabilities() -> None:
    """With them, root could read the server's variables in /proc in spite of Landlock."""
    header, held = struct.pack("Ii", _CAPABILITY_VERSION_3, 0), ctypes.create_string_buffer(24)
    ctypes.CDLL(None).capget(header, held)
    kept = struct.unpack_from("I", held)[0] & _READING_CAPABILITIES
    _call("capset", header, struct.pack("6I", kept, kept, 0, 0, 0, 0))


def _enter_landlock() -> None:
    """A ruleset with no rules refuses every right that it names."""
    version = landlock_version()
    if not version:
        return
    files = ((1 << _LANDLOCK_FILE_RIGHTS[min(version, 5)]) - 1) & ~_LANDLOCK_READING
    network = 0b11 if version >= 4 else 0  # BIND_TCP and CONNECT_TCP
    scopes = 0b11 if version >= 6 else 0  # others' abstract sockets, and signals to others
    rights = struct.pack("QQQ", files, network, scopes)
    ruleset = _call("syscall", _LANDLOCK_CREATE_RULESET, rights, len(rights), 0)
    if ruleset >= 0:
        _call("syscall", _LANDLOCK_RESTRICT_SELF, ruleset, 0)
        os.close(ruleset)


def _enter_seccomp(machine_name: str) -> None:
    machine = seccomp.MACHINES.get(machine_name)
    is_64_bit = sys.maxsize > 2**32  # a 32-bit Python may run on a 64-bit kernel
    if machine is None or not is_64_bit:
        return
    program = seccomp.program(machine, os.getpid())
    steps = ctypes.create_string_buffer(program)
    sock_fprog = struct.pack("HP", len(program) // seccomp.STEP_BYTES, ctypes.addressof(steps))
    _call("syscall", machine.seccomp_call, _SECCOMP_SET_FILTER, _SECCOMP_ALL_THREADS, sock_fprog)


def _call(function: str, *arguments: int | bytes) -> int:
    """Calls the C library. Its variadic functions read each number as a long."""
    words = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    return int(getattr(ctypes.CDLL(None), function)(*words))
