"""A network namespace whose only way out is a set of ports that the test relays, and can cut.

Run as a program, inside the new namespace, this file opens the ports, hands them to the test, and
becomes the command. No privilege is needed beyond that of making a namespace.
"""

import os
import socket
import sys
import threading
import time
from contextlib import suppress


class Wire:
    def __init__(self, ports):
        self.ports = ports
        self.delay = 0  # Seconds, for each piece that goes out to the last port.
        self.carrying = {port: threading.Event() for port in ports}
        self.mend()
        self._ours, self.theirs = socket.socketpair()

    def command(self, words):
        """Start this with `pass_fds=[wire.theirs.fileno()]`, and then call `connect`."""
        user = [] if os.geteuid() == 0 else ["--map-current-user", "--keep-caps"]
        script = 'ip link set lo up && exec setpriv --ambient-caps=-all "$@"'
        inside = [sys.executable, "-I", __file__, self.theirs.fileno(), *self.ports, "--", *words]
        return [str(word) for word in ("unshare", "--net", *user, "sh", "-c", script, "-", *inside)]

    def connect(self):
        self.theirs.close()
        with self._ours:
            _, descriptors, _, _ = socket.recv_fds(self._ours, 1, len(self.ports))
        for port, descriptor in zip(self.ports, descriptors, strict=True):
            _start(self._accept, socket.socket(fileno=descriptor), port)

    def cut(self, *ports):
        """Nothing passes any more, and neither side is told."""
        for port in ports or self.ports:
            self.carrying[port].clear()

    def mend(self):
        for carrying in self.carrying.values():
            carrying.set()

    def _accept(self, listener, port):
        while True:
            _start(self._relay, listener.accept()[0], port)

    def _relay(self, inside, port):
        self.carrying[port].wait()
        with suppress(OSError), inside, socket.create_connection(("127.0.0.1", port)) as outside:
            for end in inside, outside:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            back = _start(self._copy, outside, inside, port, False)
            self._copy(inside, outside, port, True)
            back.join()

    def _copy(self, source, target, port, outward):
        with suppress(OSError):
            while piece := source.recv(1 << 18):
                self.carrying[port].wait()
                if outward and self.delay and port == self.ports[-1]:
                    time.sleep(self.delay)
                target.sendall(piece)
        self.carrying[port].wait()
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)


def _start(work, *arguments):
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread


def _enter(words):
    end = words.index("--")
    listeners = [socket.create_server(("127.0.0.1", int(port))) for port in words[1:end]]
    with socket.socket(fileno=int(words[0])) as test:
        socket.send_fds(test, [b"."], [listener.fileno() for listener in listeners])
    os.execv(words[end + 1], words[end + 1 :])


if __name__ == "__main__":
    _enter(sys.argv[1:])
