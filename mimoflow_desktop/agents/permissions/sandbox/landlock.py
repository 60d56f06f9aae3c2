"""Run as a program: starts the command, confined by Landlock, and ends whatever that leaves.

    landlock.py PLAN PROGRAM [ARGUMENT...]

It imports only from the standard library, and little of that, because each command pays for it.
"""

import ctypes
import json
import os
import signal
import stat
import struct
import sys

assert sys.platform == "linux"  # which also keeps type checks for other systems out of this file

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
EXECUTE, WRITE_FILE, READ_FILE, READ_DIR, TRUNCATE = 1, 1 << 1, 1 << 2, 1 << 3, 1 << 14
MAKE_DEVICE, IOCTL_DEVICE, CONNECT_UNIX = 1 << 6 | 1 << 11, 1 << 15, 1 << 16
FOR_FILES = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE | IOCTL_DEVICE | CONNECT_UNIX
CONNECT_TCP, SCOPE_SOCKETS_AND_SIGNALS = 2, 3
RIGHTS_BY_VERSION = {3: 15, 5: 16, 9: 17}
OLDEST = 3  # before it, any file could be truncated
DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/shm")
ON_PARENT_DEATH, ADOPT_ORPHANS = 1, 36
NO_NEW_PRIVILEGES, CAPABILITIES_V3, DAC_OVERRIDE = 38, 0x20080522, 1 << 1


def version() -> int:
    return int(ctypes.CDLL(None).syscall(CREATE_RULESET, None, ctypes.c_size_t(0), 1))


def all_but(hidden: set[str]) -> list[str]:
    """The paths to grant so as to hide these: everything beside the way to them. Landlock can only grant."""
    way = {path[:at] or "/" for path in hidden for at, letter in enumerate(path) if letter == "/"} or {"/"}
    open_way = [folder for folder in way if not any(f"{folder}/".startswith(f"{path}/") for path in hidden)]
    beside = {entry.path for folder in open_way if os.access(folder, os.R_OK) for entry in os.scandir(folder)}
    return list(beside - way - hidden)


def confine(hidden: list[str], visible: list[str], writable: list[str], network: bool) -> None:
    libc = ctypes.CDLL(None, use_errno=True)

    def checked(result: int) -> int:
        if result < 0:
            sys.exit(f"Landlock could not confine the command: {os.strerror(ctypes.get_errno())}")
        return result

    abi = version()
    known = (1 << max(count for since, count in RIGHTS_BY_VERSION.items() if abi >= since)) - 1
    handled = struct.pack(
        "QQQ",
        known,
        CONNECT_TCP if abi >= 4 and not network else 0,
        SCOPE_SOCKETS_AND_SIGNALS if abi >= 6 else 0,
    )
    ruleset = checked(libc.syscall(CREATE_RULESET, handled, ctypes.c_size_t(len(handled)), 0))
    readable = all_but(set(hidden)) + visible
    grants = [("/", READ_DIR), *((path, READ_FILE | EXECUTE) for path in readable)]
    for path, rights in grants + [(path, known & ~MAKE_DEVICE) for path in (*writable, *DEVICES)]:
        try:
            handle = os.open(path, os.O_PATH | os.O_NOFOLLOW)
        except OSError:
            continue
        rights &= known if stat.S_ISDIR(os.fstat(handle).st_mode) else FOR_FILES
        checked(libc.syscall(ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, handle), 0))
        os.close(handle)
    # Root's other capabilities would let it read the app's environment, keys included.
    kept = DAC_OVERRIDE if os.geteuid() == 0 else 0
    header = ctypes.create_string_buffer(struct.pack("Ii", CAPABILITIES_V3, 0))
    checked(libc.capset(header, struct.pack("6I", kept, kept, 0, 0, 0, 0)))
    checked(libc.prctl(NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0))))
    checked(libc.syscall(RESTRICT_SELF, ruleset, 0))


def supervise() -> None:
    """Returns in a grandchild. Its parent ends all that the command leaves, in whatever session."""
    leader = os.getpid()
    if keeper := os.fork():
        os._exit(os.waitstatus_to_exitcode(os.waitpid(keeper, 0)[1]))
    watched = {signal.SIGCHLD, signal.SIGTERM}
    signal.pthread_sigmask(signal.SIG_BLOCK, watched)
    os.setsid()  # or the end of the leader's group would be the keeper's too
    for option, value in ((ADOPT_ORPHANS, 1), (ON_PARENT_DEATH, signal.SIGTERM)):
        ctypes.CDLL(None).prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))
    if not (command := os.fork()):
        os.setsid()
        signal.pthread_sigmask(signal.SIG_UNBLOCK, watched)
        return
    ended, status = 0, 0
    while not ended and os.getppid() == leader and signal.sigwait(watched) == signal.SIGCHLD:
        ended, status = os.waitpid(command, os.WNOHANG)
    end_descendants()
    code = os.waitstatus_to_exitcode(status)
    os._exit(code if code >= 0 else 128 - code)


def end_descendants() -> None:
    """Kills every descendant, round by round, since each child that dies leaves its children to us."""
    while True:
        try:
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
        except ChildProcessError:
            return
        for name in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
            try:
                os.waitid(os.P_PID, int(name), os.WEXITED | os.WNOHANG | os.WNOWAIT)  # only for our own
                os.kill(int(name), signal.SIGKILL)
            except ChildProcessError:
                continue
        os.wait()


if __name__ == "__main__":
    supervise()
    confine(**json.loads(sys.argv[1]))
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(sys.argv[2], sys.argv[2:])
