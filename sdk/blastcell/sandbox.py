"""Sandboxes, and the snapshots that they come from and become."""

import base64
import builtins
import codecs
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, Self

from . import types
from ._exec_result import ExecResult
from ._files import LocalPath, save
from ._resource import Metadata, Resource
from .client import Body, Client, Progress, default_client
from .errors import CommandError, NotFoundError, ServerLostError
from .filesystem import Filesystem

_MAX_OUTPUT = 16 << 20


class _Output:
    """Keeps the start of one output, and passes all of it on as text."""

    def __init__(self, listener: Callable[[str], object] | None) -> None:
        self.kept = bytearray()
        self.truncated = False
        self._listener = listener
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")

    def add(self, block: bytes, final: bool = False) -> None:
        room = _MAX_OUTPUT - len(self.kept)
        self.kept += block[:room]
        self.truncated |= len(block) > room
        if self._listener and (text := self._decoder.decode(block, final)):
            self._listener(text)


def _base64(data: str | bytes) -> str:
    return base64.b64encode(os.fsencode(data)).decode()


class Sandbox(Resource[types.Sandbox]):
    """One microVM. As a context manager, it is killed at the end of the block."""

    _COLLECTION = "/v1/sandboxes"

    @classmethod
    def create(
        cls,
        template: str = "base",
        ttl_seconds: float | None = None,
        metadata: Metadata | None = None,
        *,
        from_snapshot: str | None = None,
        fresh_boot: bool | None = None,
        idle_ttl_seconds: float | None = None,
        network: Literal["fake", "none"] | None = None,
        allow: Sequence[str] = (),
        clock: str | None = None,
        require_kvm: bool = False,
        wait_seconds: float | None = None,
        worker: str | None = None,
        progress: Progress | None = None,
        client: Client | None = None,
    ) -> Self:
        """Returns once the guest is usable. It is deleted after `ttl_seconds`, 300 by default."""
        client = client or default_client()
        body: types.SandboxRequest = {
            "template": template,
            "from_snapshot": from_snapshot,
            "fresh_boot": fresh_boot,
            "ttl_seconds": ttl_seconds,
            "idle_ttl_seconds": idle_ttl_seconds,
            "metadata": dict(metadata or {}),
            "network": network,
            "allow": [*allow],
            "clock": clock,
            "require_kvm": require_kvm,
            "wait_seconds": wait_seconds,
            "worker": worker,
        }
        return cls(client, client.request("POST", cls._COLLECTION, body, progress=progress))

    @property
    def template(self) -> str:
        return self.info["template"]

    @property
    def status(self) -> str:
        """Asks the server: "running", "paused", "hibernated", "failed" or "deleted"."""
        try:
            return self.refresh().info["status"]
        except NotFoundError:
            return "deleted"

    @property
    def filesystem(self) -> Filesystem:
        return Filesystem(self.client, self._path)

    def exec(
        self,
        cmd: str | Sequence[str],
        timeout_seconds: float | None = None,
        *,
        user: str | None = None,
        cwd: str | None = None,
        env: Mapping[str, str] | None = None,
        stdin: str | bytes = b"",
        check: bool = False,
        on_stdout: Callable[[str], object] | None = None,
        on_stderr: Callable[[str], object] | None = None,
    ) -> ExecResult:
        """Runs a shell command, or a list of words, as root unless `user` is given.

        It returns when the first process ends; what that left in the background lives on. At the
        timeout they are all killed, and the result has the output so far.
        """
        body: types.ExecRequest = {
            "timeout_seconds": timeout_seconds,
            "user": user,
            "cwd": cwd,
            "env": dict(env or {}),
            "stdin": _base64(stdin),
            "encoding": "base64",
        }
        if isinstance(cmd, str):
            body["cmd"] = cmd
        else:
            body["argv"] = [_base64(word) for word in cmd]
            body["argv_base64"] = True
        out, err = _Output(on_stdout), _Output(on_stderr)
        end: types.CommandEnd | None = None
        for event, data in self.client.events("POST", f"{self._path}/exec/stream", body):
            if event == "exit":
                end = data
            else:
                output: types.OutputChunk = data
                (err if event == "stderr" else out).add(base64.b64decode(output["chunk"]))
        if end is None:
            raise ServerLostError("the server did not say how the command ended")
        out.add(b"", final=True)
        err.add(b"", final=True)
        result = ExecResult(
            end["exit_code"],
            end["ending"],
            end["duration_ms"],
            bytes(out.kept),
            bytes(err.kept),
            out.truncated or err.truncated,
        )
        if check and result.exit_code != 0:
            raise CommandError(result)
        return result

    def snapshot(
        self, metadata: Metadata | None = None, *, ttl_seconds: float | None = None
    ) -> "Snapshot":
        """Stores memory, processes and disk. The guest runs on."""
        body: types.SnapshotRequest = {"metadata": dict(metadata or {}), "ttl_seconds": ttl_seconds}
        return Snapshot(self.client, self._post("snapshots", body))

    def fork(self, metadata: Metadata | None = None, *, ttl_seconds: float | None = None) -> Self:
        """A live copy, by default with a TTL as long as this one's. This one runs on."""
        return self.fork_many(1, metadata, ttl_seconds=ttl_seconds)[0]

    def fork_many(
        self, count: int, metadata: Metadata | None = None, *, ttl_seconds: float | None = None
    ) -> builtins.list[Self]:
        """Copies of one instant: all of them, or none."""
        body: types.ForkRequest = {
            "count": count,
            "metadata": dict(metadata or {}),
            "ttl_seconds": ttl_seconds,
        }
        forks: types.Forks = self._post("fork", body)
        return [type(self)(self.client, info) for info in forks["sandboxes"]]

    def pause(self) -> None:
        self._post("pause")

    def resume(self) -> None:
        self._post("resume")

    def hibernate(self) -> None:
        """Frees its memory. It outlasts the server, and wakes at the next call into the guest."""
        self._post("hibernate")

    def wake(self) -> None:
        self._post("wake")

    def set_ttl(self, seconds: float) -> None:
        """Has it deleted so long from now."""
        body: types.LifetimeRequest = {"ttl_seconds": seconds}
        self.client.request("PATCH", f"{self._path}/lifecycle", body)

    def kill(self) -> None:
        """Deletes it, unless it is already gone."""
        with suppress(NotFoundError):
            self.client.request("DELETE", self._path)

    def forward(
        self, port: int, *, accounts: Sequence[str] = (), host_names: Sequence[str] = ()
    ) -> str:
        """A URL on the server's loopback that leads to this TCP port of the guest.

        It admits the caller's own account, and the `accounts` of the server's host. HTTP requests
        must name an address, localhost or one of `host_names`.
        """
        body: types.ForwardRequest = {
            "port": port,
            "accounts": [*accounts] or None,
            "host_names": [*host_names] or None,
        }
        opened: types.Port = self._post("ports", body)
        return opened["proxy_url"]

    def forwards(self) -> builtins.list[types.Port]:
        """Each with its `port`, `proxy_url`, `key` and `uids`."""
        return [*self.client.request("GET", f"{self._path}/ports", query={"forwarded": 1})]

    def unforward(self, port: int) -> None:
        """Closes the forwards to this port of the guest, and their connections."""
        self.client.request("DELETE", f"{self._path}/ports/{port}")

    def traffic(self) -> types.SandboxTraffic:
        """What the guest has asked of the fake internet, as the `network` of a report."""
        traffic: types.SandboxTraffic = self.client.request("GET", f"{self._path}/network")
        return traffic

    def events(self) -> builtins.list[types.HistoryEntry]:
        history: types.History = self.client.request(
            "GET", f"{self._path}/events", query={"tail": 1000}
        )
        return history["events"]

    def console(self) -> str:
        return b"".join(self.client.download(f"{self._path}/logs")).decode()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def _post(self, verb: str, body: Body | None = None) -> Any:
        return self.client.request("POST", f"{self._path}/{verb}", body)


class Snapshot(Resource[types.Snapshot]):
    """A whole machine at one instant. It outlives the sandbox that it was taken of."""

    _COLLECTION = "/v1/snapshots"

    def fork(
        self, ttl_seconds: float | None = None, metadata: Metadata | None = None, **options: Any
    ) -> Sandbox:
        """A sandbox that goes on from that instant. `options` are those of Sandbox.create."""
        return Sandbox.create(
            ttl_seconds=ttl_seconds,
            metadata=metadata,
            from_snapshot=self.id,
            client=self.client,
            **options,
        )

    def delete(self) -> None:
        self.client.request("DELETE", self._path)

    def export_file(self, path: LocalPath) -> int:
        """Writes it, with all that it needs, to one file. Returns the size."""
        return save(self.client.download(f"{self._path}/export"), path)

    @classmethod
    def import_file(cls, path: LocalPath, *, client: Client | None = None) -> Self:
        client = client or default_client()
        with Path(path).open("rb") as file:
            return cls(client, client.request("POST", f"{cls._COLLECTION}/import", file))
