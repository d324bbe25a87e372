"""HTTP calls to a server."""

import http.client
import itertools
import json
import os
import select
import ssl
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from typing import IO, Any, Self
from urllib.parse import urlencode, urlsplit

from . import types
from ._private_server import PrivateServer
from ._watched_socket import WatchedSocket
from .errors import (
    BadInputError,
    BlastcellError,
    LabError,
    ServerLostError,
    ServerTimeoutError,
    error_from,
)

Json = dict[str, Any]
Body = Mapping[str, object]  # Such as one of the requests in blastcell.types.
Query = Mapping[str, Any]
Progress = Callable[[str], object]

_BLOCK = 256 << 10
_REUSE_SECONDS = 30  # Well within the server's patience with an idle connection.
_RATE_LIMIT_RETRIES = 30
_GATEWAY_RETRIES = 3  # For a GET, which can be repeated without harm.
_TIMEOUT_SECONDS = 45


@contextmanager
def _on_the_wire() -> Iterator[None]:
    try:
        yield
    except (OSError, http.client.HTTPException) as error:
        raise ServerLostError(f"no answer from the server: {error!r}") from error


def _blocks(reply: http.client.HTTPResponse) -> Iterator[bytes]:
    with _on_the_wire():
        while block := reply.read1(_BLOCK):
            yield block
        reply.read()  # Raises if the body was cut short.


def _json_of(reply: http.client.HTTPResponse) -> Any:
    text = b"".join(_blocks(reply))
    try:
        return json.loads(text) if text else None
    except ValueError:
        raise LabError(f"the answer ({reply.status}) is not JSON; is it blastcell's?") from None


def _refusal_of(reply: http.client.HTTPResponse) -> types.Error | None:
    """None for an error page that is not the server's own."""
    with suppress(ValueError):
        refusal = json.loads(b"".join(_blocks(reply)))
        if isinstance(refusal, dict) and refusal.keys() >= {"error", "code"}:
            return {"error": refusal["error"], "code": refusal["code"]}
    return None


def _proxy_error(reply: http.client.HTTPResponse) -> BlastcellError:
    what = f"a proxy answered {reply.status} {reply.reason}"
    if reply.status in (502, 503, 504):
        return ServerLostError(f"no answer from the server: {what}")
    if reply.status == 413:
        return BadInputError(f"{what}; raise its limit on a request's size")
    return LabError(f"{what}, or this is no blastcell server")


def _timeout_in(environment: Mapping[str, str]) -> int:
    text = environment.get("BLASTCELL_API_TIMEOUT", "").strip() or str(_TIMEOUT_SECONDS)
    if not (text.isdecimal() and 1 <= int(text) <= 86400):
        raise BadInputError("BLASTCELL_API_TIMEOUT must be a whole number from 1 to 86400")
    return int(text)


def _events_of(reply: http.client.HTTPResponse) -> Iterator[tuple[str, Any]]:
    pending = b""
    for block in _blocks(reply):
        *events, pending = (pending + block).split(b"\n\n")
        for event in events:
            if event.startswith(b":"):  # A comment, which keeps the connection alive.
                continue
            name, _, data = event.removeprefix(b"event: ").partition(b"\ndata: ")
            if name == b"error":
                raise error_from(json.loads(data))
            yield name.decode(), json.loads(data)


class Client:
    """One server. Thread-safe: each call has a connection to itself, which is then reused.

    What is not given comes from BLASTCELL_API, BLASTCELL_API_KEY and BLASTCELL_API_CA in
    `environment`. With no URL at all, it uses the private server, and starts that if need be.

    A call waits for as long as the server lives. While it is silent, the server is asked for its
    health on another connection; BLASTCELL_API_TIMEOUT seconds without any answer end the call.
    """

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        ca_file: str | os.PathLike[str] | None = None,
        environment: Mapping[str, str] = os.environ,
    ) -> None:
        url = (url or environment.get("BLASTCELL_API", "")).strip()
        self._url = urlsplit(url)
        if url and (self._url.scheme not in ("http", "https") or not self._url.hostname):
            raise BadInputError(f"{url!r} is not an address such as https://lab.example:8443")
        self._prefix = self._url.path.rstrip("/").removesuffix("/v1")
        self._timeout = _timeout_in(environment)
        self._private = None if url else PrivateServer(environment)
        key = (key or environment.get("BLASTCELL_API_KEY", "")).strip()
        self._credentials = {"Authorization": f"Bearer {key}"} if key else {}
        self._tls = None
        if self._url.scheme == "https":
            authority = ca_file or environment.get("BLASTCELL_API_CA") or None
            self._tls = ssl.create_default_context(cafile=authority)
        self._lock = threading.Lock()
        self._idle: list[tuple[http.client.HTTPConnection, float, int]] = []

    def request(
        self,
        method: str,
        path: str,
        body: Body | bytes | IO[bytes] | None = None,
        *,
        query: Query | None = None,
        progress: Progress | None = None,
    ) -> Any:
        """Any call of the API. Members of `body` and `query` that are None are left out."""
        with self._call(method, path, body, query, with_progress=progress is not None) as reply:
            if not reply.getheader("Content-Type", "").startswith("text/event-stream"):
                return _json_of(reply)
            result = None
            for event, data in _events_of(reply):
                if event == "result":
                    result = data
                elif event == "progress" and progress:
                    message: types.Progress = data
                    progress(message["line"])
            return result

    def events(
        self, method: str, path: str, body: Body | None = None, *, query: Query | None = None
    ) -> Iterator[tuple[str, Any]]:
        """Server-sent events, as they arrive. An `error` event is raised."""
        with self._call(method, path, body, query) as reply:
            yield from _events_of(reply)

    def download(self, path: str, *, query: Query | None = None) -> Iterator[bytes]:
        with self._call("GET", path, None, query) as reply:
            yield from _blocks(reply)

    def close(self) -> None:
        """Closes the idle connections. The client stays usable."""
        with self._lock:
            while self._idle:
                self._idle.pop()[0].close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _connection(self) -> http.client.HTTPConnection:
        with self._lock:
            while self._idle:
                connection, since, pid = self._idle.pop()
                poller = select.poll()
                poller.register(connection.sock, select.POLLIN)
                fresh = time.monotonic() - since < _REUSE_SECONDS
                if fresh and pid == os.getpid() and not poller.poll(0):
                    return connection
                connection.close()
        connection = self._unconnected(self._timeout)
        with _on_the_wire():
            try:
                if self._private:
                    connection.sock = self._private.connect()
                else:
                    connection.connect()
            except TimeoutError:
                connection.close()
                raise self._frozen() from None
        connection.sock = WatchedSocket(connection.sock, self._timeout / 3, self._probe)
        return connection

    def _unconnected(self, timeout: float) -> http.client.HTTPConnection:
        host, port = self._url.hostname or "localhost", self._url.port
        if self._tls:
            return http.client.HTTPSConnection(
                host, port, timeout=timeout, context=self._tls, blocksize=_BLOCK
            )
        return http.client.HTTPConnection(host, port, timeout=timeout, blocksize=_BLOCK)

    def _probe(self) -> None:
        """Any answer will do, even a refusal, except a proxy's word that it got none."""
        timeout = self._timeout * 2 / 3
        with closing(self._unconnected(timeout)) as connection:
            try:
                if self._private:
                    connection.sock = self._private.dial()
                    connection.sock.settimeout(timeout)
                connection.request("GET", f"{self._prefix}/healthz", headers=self._credentials)
                with connection.getresponse() as reply:
                    frozen = reply.status == 504
            except (OSError, http.client.HTTPException) as error:
                frozen = isinstance(error, TimeoutError | BlockingIOError)
        if frozen:
            raise self._frozen()

    def _frozen(self) -> ServerTimeoutError:
        return ServerTimeoutError(
            f"the server has not answered for {self._timeout} s; it may be frozen or cut off"
        )

    @contextmanager
    def _exchange(
        self, method: str, target: str, body: bytes | IO[bytes] | None, headers: dict[str, str]
    ) -> Iterator[http.client.HTTPResponse]:
        connection = self._connection()
        reusable = False
        try:
            # A server that refuses early stops reading, and its reply says more than the failure.
            with suppress(ConnectionError, ssl.SSLError):
                connection.request(method, target, body, headers)
            with _on_the_wire():
                reply = connection.getresponse()
            with reply:
                yield reply
                reusable = reply.isclosed() and not reply.will_close
        finally:
            if reusable:
                with self._lock:
                    self._idle.append((connection, time.monotonic(), os.getpid()))
            else:
                connection.close()

    @contextmanager
    def _call(
        self,
        method: str,
        path: str,
        body: Body | bytes | IO[bytes] | None,
        query: Query | None,
        with_progress: bool = False,
    ) -> Iterator[http.client.HTTPResponse]:
        preferences = "progress, keep-alive" if with_progress else "keep-alive"
        headers = self._credentials | {"Prefer": preferences}
        if isinstance(body, Mapping):
            headers["Content-Type"] = "application/json"
            body = json.dumps({k: v for k, v in body.items() if v is not None}).encode()
        given = {k: v for k, v in (query or {}).items() if v is not None}
        parameters = urlencode(given, doseq=True, errors="surrogateescape")
        target = f"{self._prefix}{path}?{parameters}".rstrip("?")
        start = body.tell() if body and not isinstance(body, bytes) and body.seekable() else None
        for retries in itertools.count():
            with self._exchange(method, target, body, headers) as reply:
                if reply.status < 300:
                    yield reply
                    return
                refusal = _refusal_of(reply)
            if refusal is None:
                if method != "GET" or reply.status not in (502, 503) or retries >= _GATEWAY_RETRIES:
                    raise _proxy_error(reply)
            elif refusal["code"] != "rate_limited" or retries >= _RATE_LIMIT_RETRIES:
                raise error_from(refusal)
            elif body and not isinstance(body, bytes):
                if start is None:
                    raise error_from(refusal)
                body.seek(start)
            time.sleep(1)


_default: tuple[dict[str, str], Client] | None = None


def default_client() -> Client:
    """The client for the BLASTCELL_ variables as they are now."""
    global _default
    settings = {name: value for name, value in os.environ.items() if name.startswith("BLASTCELL_")}
    known = _default
    if known is None or known[0] != settings:
        known = _default = settings, Client()
    return known[1]
