"""The seccomp filter of a parser: it may compute, read files, run threads and use its pipes.

Any other system call fails with an error, and doesn't kill, so that a library which only probes
for something carries on. The numbers are from Linux's `asm/unistd_64.h` (x86_64) and
`asm-generic/unistd.h` (aarch64).
"""

import errno
import struct
from typing import NamedTuple


class Machine(NamedTuple):
    column: int  # in CALLS
    audit_arch: int
    seccomp_call: int


MACHINES = {"x86_64": Machine(0, 0xC000003E, 317), "aarch64": Machine(1, 0xC00000B7, 277)}

# fmt: off
CALLS: dict[str, tuple[int, int | None]] = {
    # Descriptors that are open already. No file among them can be written.
    "read": (0, 63), "readv": (19, 65), "pread64": (17, 67), "write": (1, 64), "writev": (20, 66),
    "lseek": (8, 62), "close": (3, 57), "dup": (32, 23), "dup2": (33, None), "dup3": (292, 24),
    "fcntl": (72, 25), "ioctl": (16, 29), "fadvise64": (221, 223),
    # Reading files and folders
    "open": (2, None), "openat": (257, 56), "stat": (4, None), "lstat": (6, None), "fstat": (5, 80),
    "newfstatat": (262, 79), "statx": (332, 291), "statfs": (137, 43), "fstatfs": (138, 44),
    "access": (21, None), "faccessat": (269, 48), "readlink": (89, None), "readlinkat": (267, 78),
    "getdents64": (217, 61), "getcwd": (79, 17),
    # Memory
    "brk": (12, 214), "mmap": (9, 222), "munmap": (11, 215), "mremap": (25, 216),
    "mprotect": (10, 226), "madvise": (28, 233), "membarrier": (324, 283),
    # Threads
    "clone": (56, 220), "futex": (202, 98), "set_robust_list": (273, 99), "rseq": (334, 293),
    "sched_yield": (24, 124), "sched_getaffinity": (204, 123), "getcpu": (309, 168),
    "prctl": (157, 167), "exit": (60, 93), "exit_group": (231, 94),
    # Waiting. Tokio, under liteparse, makes a pair of sockets; they can reach only each other.
    "poll": (7, None), "ppoll": (271, 73), "select": (23, None), "pselect6": (270, 72),
    "epoll_create1": (291, 20), "epoll_ctl": (233, 21), "epoll_wait": (232, None),
    "epoll_pwait": (281, 22), "eventfd2": (290, 19), "pipe2": (293, 59), "socketpair": (53, 199),
    "recvfrom": (45, 207), "nanosleep": (35, 101), "clock_nanosleep": (230, 115),
    # Its own signals and limits
    "rt_sigaction": (13, 134), "rt_sigprocmask": (14, 135), "rt_sigreturn": (15, 139),
    "sigaltstack": (131, 132), "restart_syscall": (219, 128), "tgkill": (234, 131),
    "alarm": (37, None), "setitimer": (38, 103), "getrlimit": (97, 163), "setrlimit": (160, 164),
    "prlimit64": (302, 261),
    # Facts
    "getpid": (39, 172), "getppid": (110, 173), "gettid": (186, 178), "getuid": (102, 174),
    "geteuid": (107, 175), "getgid": (104, 176), "getegid": (108, 177), "uname": (63, 160),
    "sysinfo": (99, 179), "getrusage": (98, 165), "times": (100, 153), "time": (201, None),
    "gettimeofday": (96, 169), "clock_gettime": (228, 113), "clock_getres": (229, 114),
    "getrandom": (318, 278),
}
# fmt: on

# From clone3 on, calls are said not to exist. The C library then uses the older ones, whose
# arguments a filter can see.
_FIRST_NEW_CALL = 435
_WRITING = 0o1 | 0o2 | 0o100 | 0o1000  # O_WRONLY, O_RDWR, O_CREAT, O_TRUNC
_CLONE_THREAD = 0x10000
_FCNTLS = (0, 1, 2, 3, 4, 1030)  # F_DUPFD, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_DUPFD_CLOEXEC
_IOCTLS = (0x5401, 0x541B, 0x5421, 0x5450, 0x5451)  # TCGETS, FIONREAD, FIONBIO, FIONCLEX, FIOCLEX
_PRCTLS = (15, 16)  # PR_SET_NAME, PR_GET_NAME

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER_AT, _ARCH_AT, _ARGUMENTS_AT = 0, 4, 16  # in struct seccomp_data
STEP_BYTES = 8


def _step(code: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_true, skip_if_false, value)


_ALLOW = _step(_RETURN, 0x7FFF0000)
_REFUSE = _step(_RETURN, 0x50000 | errno.EPERM)
_NO_SUCH_CALL = _step(_RETURN, 0x50000 | errno.ENOSYS)


def _allow_if(argument: int, values: tuple[int, ...], mask: int = 0xFFFFFFFF) -> list[bytes]:
    """Looks at an argument's low 32 bits, which are all that the kernel uses of these."""
    steps = [_step(_LOAD, _ARGUMENTS_AT + 8 * argument), _step(_AND, mask)]
    for value in values:
        steps += [_step(_IF_EQUAL, value, skip_if_false=1), _ALLOW]
    return [*steps, _REFUSE]


def program(machine: Machine, pid: int) -> bytes:
    """The filter, in classic BPF, for the process `pid`."""
    conditions = {
        "open": _allow_if(1, (0,), _WRITING),
        "openat": _allow_if(2, (0,), _WRITING),
        "clone": _allow_if(0, (_CLONE_THREAD,), _CLONE_THREAD),
        "tgkill": _allow_if(0, (pid,)),
        "prlimit64": _allow_if(0, (0, pid)),
        "fcntl": _allow_if(1, _FCNTLS),
        "ioctl": _allow_if(1, _IOCTLS),
        "prctl": _allow_if(0, _PRCTLS),
    }
    steps = [
        _step(_LOAD, _ARCH_AT),
        _step(_IF_EQUAL, machine.audit_arch, skip_if_true=1),
        _REFUSE,  # a 32-bit call, which has other numbers
        _step(_LOAD, _NUMBER_AT),
    ]
    for name, numbers in CALLS.items():
        number = numbers[machine.column]
        if number is not None:
            verdict = conditions.get(name, [_ALLOW])
            steps += [_step(_IF_EQUAL, number, skip_if_false=len(verdict)), *verdict]
    steps += [_step(_IF_AT_LEAST, _FIRST_NEW_CALL, skip_if_false=1), _NO_SUCH_CALL, _REFUSE]
    return b"".join(steps)
