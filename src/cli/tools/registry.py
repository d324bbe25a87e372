"""Requests to a package registry, within limits."""

import base64
import functools
import hashlib
import os
import ssl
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
        except urllib.error.HTTPError as error:
            kind = NotFoundError if error.code == 404 else FetchError
            raise kind(f"{url} answers {error.code} {error.reason}") from error
        except OSError as error:
            raise FetchError(f"cannot get {url}: {error}") from error
        if len(body) > MAX_FILE_BYTES:
            raise FetchError(f"{url} has over 256 MiB")
        return body, reply.url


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

    def add(self, name: str, registry: Registry, download: Download) -> Path:
        target = self.path / name
        if ".." in target.parts:
            raise FetchError(f"{name} is not a package's name")
        cached = self.cache / hashlib.sha256(download.url.encode()).hexdigest()
        if not cached.exists():
            body = registry.get(download.url)[0]
            if (
                download.digest
                and hashlib.new(download.algorithm, body).hexdigest() != download.digest
            ):
                raise FetchError(f"{download.url} does not have the hash that its registry gives")
            with self.lock:
                cached.write_bytes(body)
        with self.lock:
            self.size += cached.stat().st_size
            self.count += 1
            if self.size > MAX_BYTES or self.count > MAX_DEPENDENCIES + 1:
                raise FetchError("it has over 1,000 dependencies, or over 1 GiB with them")
        target.parent.mkdir(parents=True, exist_ok=True)
        os.link(cached, target)
        return target
