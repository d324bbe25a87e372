"""Keeps the user logged in over a terminal, typing now and then.

None of it reaches a report: the shell runs only its own commands, so it starts no program and
changes no file.
"""

import contextlib
import os
import pty
import random
import socket
import struct
import time
from pathlib import Path

USER = 1000
BOOT_TIME, USER_PROCESS = 2, 7
UTMP = struct.Struct("hi32s4s32s256s4xiii36x")
LINES = ("cd ~/Documents", "echo *", "cd ~/Documents/work", "pwd", "cd", "jobs", "history 5", "")


def log_in() -> int:
    """Starts a login shell, and returns the other end of its terminal."""
    pid, terminal = pty.fork()
    if pid == 0:
        os.fchown(0, USER, -1)
        os.initgroups("user", USER)
        os.setgid(USER)
        os.setuid(USER)
        os.chdir("/home/user")
        variables = {"HOME": "/home/user", "USER": "user", "TERM": "xterm", "HISTFILE": ""}
        os.execve("/bin/bash", ["-bash"], variables)
    now = int(time.time())
    Path("/run/utmp").write_bytes(
        UTMP.pack(BOOT_TIME, 0, b"~", b"~~", b"reboot", os.uname().release.encode(), 0, now, 0)
        + UTMP.pack(USER_PROCESS, pid, b"pts/0", b"ts/0", b"user", b"10.0.2.37", 0, now, 0)
    )
    os.set_blocking(terminal, False)
    return terminal


def pause(silent: socket.socket, seconds: int) -> float:
    """Waits on the kernel's coarse timers, which the skipping of sleeps does not heed."""
    start = time.monotonic()
    silent.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, struct.pack("ll", seconds, 0))
    with contextlib.suppress(BlockingIOError):
        silent.recv(1)
    return time.monotonic() - start


def main() -> None:
    Path("/proc/self/comm").write_text("sshd")
    terminal = log_in()
    silent, _other_end = socket.socketpair()
    waited = 0.0
    while True:
        # Typing after every skip of a long sleep would slow the skipping down.
        waited = pause(silent, 600 if 30 < waited < 86400 else random.randint(4, 12))
        with contextlib.suppress(BlockingIOError):
            os.read(terminal, 65536)
        os.write(terminal, f"{random.choice(LINES)}\n".encode())


main()
