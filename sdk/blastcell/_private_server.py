"""Finds the private server, and has the `blastcell` binary start it."""

import importlib.metadata
import json
import os
import shutil
import socket
import struct
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from . import types
from .errors import ServerLostError, ServerTimeoutError, error_from


def _checkouts() -> Iterator[Path]:
    """The checkouts that this package may have come from."""
    if (Path(__file__).resolve().parents[1] / "pyproject.toml").exists():
        yield Path(__file__).resolve().parents[2]
    with suppress(importlib.metadata.PackageNotFoundError):
        origin = importlib.metadata.distribution("blastcell").read_text("direct_url.json")
        if origin and "dir_info" in (source := json.loads(origin)):
            yield Path(unquote(urlsplit(source["url"]).path)).parent


def find_binary(environment: Mapping[str, str]) -> str | None:
    named = environment.get("BLASTCELL_BIN")
    built = (str(file) for root in _checkouts() if (file := root / "build/blastcell").is_file())
    return named or shutil.which("blastcell", path=environment.get("PATH")) or next(built, None)


def _home(environment: Mapping[str, str]) -> Path:
    if home := environment.get("BLASTCELL_HOME"):
        return Path(home).absolute()
    state = Path(environment.get("XDG_STATE_HOME", ""))
    if not state.is_absolute():
        state = Path(environment.get("HOME") or Path.home()) / ".local/state"
    return state / "blastcell"


class PrivateServer:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._home = _home(environment)
        self._environment = {**environment, "BLASTCELL_HOME": str(self._home)}
        self._binary = find_binary(environment)
        self._checked = False

    def connect(self) -> socket.socket:
        # The first time, the binary also replaces a server of another build or with other settings.
        if self._checked or self._binary is None:
            with suppress(OSError):
                return self.dial()
        self._start()
        self._checked = True
        return self.dial()

    def dial(self) -> socket.socket:
        """Starts no server."""
        # A socket's address holds 107 bytes, so it is reached through a descriptor of its folder.
        folder = os.open(self._home, os.O_PATH)
        connection = socket.socket(socket.AF_UNIX)
        try:
            # Bounds the wait for a place in the queue of a server that accepts nothing.
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, struct.pack("ll", 30, 0))
            connection.connect(f"/proc/self/fd/{folder}/api.sock")
        except OSError:
            connection.close()
            raise
        finally:
            os.close(folder)
        return connection

    def _start(self) -> None:
        if self._binary is None:
            raise ServerLostError(
                "no server is running, and there is no `blastcell` on PATH to start one; "
                "set BLASTCELL_BIN to the binary, or BLASTCELL_API to a server"
            )
        result = subprocess.run(
            [self._binary, "start", "--json"],
            env=self._environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
        if result.returncode == 0:
            return
        if result.stdout.startswith(b"{"):
            refusal: types.Error = json.loads(result.stdout)
            if refusal["code"] == "timeout":
                raise ServerTimeoutError(refusal["error"])
            raise error_from(refusal)
        raise ServerLostError(f"{self._binary} failed: {result.stderr.decode(errors='replace')}")
