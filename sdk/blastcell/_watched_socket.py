"""A socket on which a call waits for as long as the server lives, and no longer."""

import io
import socket
from collections.abc import Callable
from typing import Any

# Asked after each silence as long as the socket's timeout. It raises if the server is frozen.
Probe = Callable[[], None]


def _patiently(operation: Callable[[], int], probe: Probe) -> int:
    while True:
        try:
            return operation()
        except TimeoutError as error:
            if error.errno is not None:  # The kernel's: the connection is gone.
                raise
        probe()


class _Reader(io.RawIOBase):
    """A socket's own file refuses to go on after a timeout."""

    def __init__(self, connection: socket.socket, probe: Probe) -> None:
        self._connection = connection
        self._probe = probe
        self._holder = connection.makefile("rb", buffering=0)  # Delays the socket's closing.

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return _patiently(lambda: self._connection.recv_into(buffer), self._probe)

    def close(self) -> None:
        self._holder.close()
        super().close()


class WatchedSocket:
    """As much of a socket as http.client uses."""

    def __init__(self, connection: socket.socket, quiet_seconds: float, probe: Probe) -> None:
        connection.settimeout(quiet_seconds)
        self._connection = connection
        self._probe = probe

    def sendall(self, data: bytes) -> None:
        rest = memoryview(data)

        def send() -> int:
            return self._connection.send(rest)

        while rest:
            rest = rest[_patiently(send, self._probe) :]

    def makefile(self, _mode: str) -> io.BufferedReader:
        return io.BufferedReader(_Reader(self._connection, self._probe))

    def fileno(self) -> int:
        return self._connection.fileno()

    def close(self) -> None:
        self._connection.close()
