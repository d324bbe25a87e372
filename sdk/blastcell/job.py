"""Jobs in the server's durable queue."""

import builtins
import time
from pathlib import Path
from typing import Self
from urllib.parse import unquote

from . import _out_folder
from ._files import LocalPath, save
from ._resource import Metadata, Resource
from ._upload import Inputs, upload
from .client import Client, Json, Progress, default_client
from .errors import CancelledError, ServerLostError, ServerTimeoutError, error_from

_RECONNECTS = 20


class Job(Resource):
    """A job goes on without this object, and outlasts a restart of the server."""

    _COLLECTION = "/v1/jobs"

    @classmethod
    def submit(
        cls,
        kind: str,
        options: Json | None = None,
        inputs: Inputs | None = None,
        *,
        label: str = "",
        metadata: Metadata | None = None,
        priority: int = 0,
        require_kvm: bool = False,
        client: Client | None = None,
    ) -> Self:
        """Queues a job of any kind. `inputs` maps names to bytes, files or folders."""
        client = client or default_client()
        body = {
            "kind": kind,
            "options": {
                name: value for name, value in (options or {}).items() if value is not None
            },
            "label": label,
            "metadata": dict(metadata or {}),
            "priority": priority,
            "require_kvm": require_kvm,
            "upload": upload(client, inputs) if inputs else None,
        }
        return cls(client, client.request("POST", cls._COLLECTION, body))

    @property
    def state(self) -> str:
        """Asks the server: "queued", "running", "done", "failed" or "cancelled"."""
        return str(self.refresh().info["state"])

    def wait(self, progress: Progress | None = None) -> Json:
        """Returns the report, whose `status` says if it is complete. Without one, it raises."""
        reconnects = 0
        while "finished_at" not in self.info:
            try:
                for event, data in self.client.events("GET", f"{self._path}/events"):
                    reconnects = 0
                    if event == "end":
                        self.info = data
                    elif progress:
                        progress(data["line"])
            except ServerTimeoutError:
                raise
            except ServerLostError:
                if (reconnects := reconnects + 1) > _RECONNECTS:
                    raise
                time.sleep(reconnects * 0.2)
        if self.info["state"] == "failed":
            raise error_from(self.info)
        if self.info["state"] == "cancelled":
            raise CancelledError(f"job {self.id} was cancelled")
        return dict(self.client.request("GET", f"{self._path}/report"))

    def finish(self) -> None:
        """Has it wrap up now, with a full report."""
        self.client.request("POST", f"{self._path}/finish")

    def cancel(self) -> None:
        self.client.request("POST", f"{self._path}/cancel")

    def delete(self) -> None:
        """Deletes an ended job, with its inputs and evidence."""
        self.client.request("DELETE", self._path)

    def files(self) -> builtins.list[str]:
        """The names of its reports and evidence."""
        listing = self.client.request("GET", f"{self._path}/files")
        return [unquote(file["escaped_name"], errors="surrogateescape") for file in listing]

    def read(self, name: str) -> bytes:
        return b"".join(self.client.download(f"{self._path}/file", query={"name": name}))

    def download(self, folder: LocalPath) -> None:
        """Writes what `--out` would, in place of the files of an earlier job."""
        names = sorted(self.files(), key=lambda name: name == _out_folder.REPORT)
        _out_folder.prepare(Path(folder), names)
        for name in names:
            path = Path(folder, name)
            save(self.client.download(f"{self._path}/file", query={"name": name}), path)
