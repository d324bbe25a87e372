"""Requests to a package registry, within limits."""

import base64
import datetime
import functools
import hashlib
import http.client
import os
import ssl
import tempfile
import threading
import urllib.error
import urllib.parse
import urllib.request
from dataclasses import dataclass, field
from pathlib import Path

MAX_FILE_BYTES = 256 << 20
MAX_BYTES = 1 << 30  # Of one package with its dependencies.
MAX_DEPENDENCIES = 1000
PATIENCE_SECONDS = 60


class FetchError(Exception):
    """The package cannot be had."""


class NotFoundError(FetchError):
    pass


class UnreachableError(FetchError):
    """Its registry gave no answer, or failed."""


def origin_of(url: str) -> tuple[str, str]:
    parts = urllib.parse.urlsplit(url)
    return parts.scheme, parts.netloc.rpartition("@")[2]


@functools.cache
def trust(authorities: str) -> ssl.SSLContext:
    return ssl.create_default_context(cafile=authorities or None)


@dataclass
class Registry:
    url: str
    authorization: str = ""
    authorities: str = ""  # A file of certificates, in place of the system's.

    def __post_init__(self) -> None:
        parts = urllib.parse.urlsplit(self.url.rstrip("/") + "/")
        login, _, host = parts.netloc.rpartition("@")
        if login:
            self.authorization = (
                "Basic " + base64.b64encode(urllib.parse.unquote_to_bytes(login)).decode()
            )
        self.url = parts._replace(netloc=host).geturl()

    def get(self, url: str, accept: str = "*/*") -> tuple[bytes, str]:
        """The body, and where it came from. Only the registry's own host gets the login."""
        if origin_of(url)[0] not in ("http", "https"):
            raise FetchError(f"{url} is not a web address")
        request = urllib.request.Request(url, headers={"Accept": accept})
        if self.authorization and origin_of(url) == origin_of(self.url):
            request.add_unredirected_header("Authorization", self.authorization)
        try:
            context = trust(self.authorities)
            with urllib.request.urlopen(
                request, timeout=PATIENCE_SECONDS, context=context
            ) as reply:
                body = reply.read(MAX_FILE_BYTES + 1)
                if reply.length and len(body) <= MAX_FILE_BYTES:
                    raise http.client.IncompleteRead(b"", reply.length)
        except urllib.error.HTTPError as error:
            kind = NotFoundError if error.code in (404, 410) else UnreachableError
            raise kind(f"{url} answers {error.code} {error.reason}") from error
        except (OSError, http.client.HTTPException) as error:
            raise UnreachableError(f"cannot get {url}: {error}") from error
        if len(body) > MAX_FILE_BYTES:
            raise FetchError(f"{url} has over 256 MiB")
        return body, reply.url


def write_whole(path: Path, content: bytes) -> None:
    """Others see the old file or the new one."""
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
        draft.write(content)
    os.replace(draft.name, path)


@dataclass
class Fetched:
    """What a triage learns of a release, besides its files."""

    version: str = ""  # As the registry spells it.
    date: str = ""
    dependencies: list[str] = field(default_factory=list)
    packages: list[str] = field(default_factory=list)  # Debian's, to install it with.
    notes: list[str] = field(default_factory=list)
    compiler: int = 0  # The least minor version of Go that it needs.


UNDATED = "the registry gives no dates, so dependencies are the newest that fit"


def end_of_next_day(time: str) -> str:
    """The latest time for a release's dependencies. One may be published just after it."""
    return f"{datetime.date.fromisoformat(time[:10]) + datetime.timedelta(1)}T24" if time else ""


@dataclass(frozen=True)
class Download:
    url: str
    algorithm: str = ""
    digest: str = ""  # In hexadecimal.


@dataclass
class Folder:
    """Where one package and its dependencies go. A batch shares the `cache`."""

    path: Path
    cache: Path
    size: int = 0
    count: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)

    def get(self, registry: Registry, download: Download) -> Path:
        """In the cache."""
        cached = self.cache / hashlib.sha256(download.url.encode()).hexdigest()
        if not cached.exists():
            body = registry.get(download.url)[0]
            if (
                download.digest
                and hashlib.new(download.algorithm, body).hexdigest() != download.digest
            ):
                raise FetchError(f"{download.url} does not have the hash that its registry gives")
            write_whole(cached, body)
        return cached

    def add(self, name: str, registry: Registry, download: Download) -> Path:
        target = self.path / name
        if ".." in target.parts or name.startswith("/"):
            raise FetchError(f"{name} is not a package's name")
        cached = self.get(registry, download)
        with self.lock:
            self.size += cached.stat().st_size
            self.count += 1
            if self.size > MAX_BYTES or self.count > MAX_DEPENDENCIES + 1:
                raise FetchError("it has over 1,000 dependencies, or over 1 GiB with them")
        target.parent.mkdir(parents=True, exist_ok=True)
        os.link(cached, target)
        return target
