"""Jobs in the server's durable queue."""

import builtins
import time
from pathlib import Path
from typing import TYPE_CHECKING, Generic, Self
from urllib.parse import unquote

from . import _out_folder, types
from ._files import LocalPath, save
from ._resource import Metadata, Resource
from ._upload import Inputs, upload
from .client import Body, Client, Json, Progress, default_client
from .errors import CancelledError, ServerLostError, ServerTimeoutError, error_from

if TYPE_CHECKING:
    from typing_extensions import TypeVar  # Type checkers bring it along. It has defaults.

    Report = TypeVar("Report", default=Json)
else:
    from typing import TypeVar

    Report = TypeVar("Report")

_RECONNECTS = 20


class Job(Resource[types.Job], Generic[Report]):
    """A job goes on without this object, and outlasts a restart of the server."""

    _COLLECTION = "/v1/jobs"

    @classmethod
    def submit(
        cls,
        kind: str,
        options: Body | None = None,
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
        body: types.JobRequest = {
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
        return self.refresh().info["state"]

    def wait(self, progress: Progress | None = None) -> Report:
        """Returns the report, whose `status` says if it is complete. Without one, it raises."""
        reconnects = 0
        while "finished_at" not in self.info:
            try:
                for event, data in self.client.events("GET", f"{self._path}/events"):
                    reconnects = 0
                    if event == "end":
                        self.info = data
                    elif progress:
                        message: types.Progress = data
                        progress(message["line"])
            except ServerTimeoutError:
                raise
            except ServerLostError:
                if (reconnects := reconnects + 1) > _RECONNECTS:
                    raise
                time.sleep(reconnects * 0.2)
        if self.info["state"] == "failed":
            raise error_from(
                {
                    "code": self.info.get("code", ""),
                    "error": self.info.get("error", "the job failed"),
                }
            )
        if self.info["state"] == "cancelled":
            raise CancelledError(f"job {self.id} was cancelled")
        report: Report = self.client.request("GET", f"{self._path}/report")
        return report

    def finish(self) -> None:
        """Has it wrap up now, with a full report."""
        self.client.request("POST", f"{self._path}/finish")

    def cancel(self) -> None:
        self.client.request("POST", f"{self._path}/cancel")

    def delete(self) -> None:
        """Deletes an ended job, with its inputs and evidence."""
        self.client.request("DELETE", self._path)

    def branch(self, options: types.Branch) -> None:
        """Forks a running detonation's guest, and runs the copy beside it."""
        self.client.request("POST", f"{self._path}/branch", dict(options))

    def review(self, change: types.ReviewChange) -> types.Review:
        """Adds an analyst's verdict, tags or a note to an ended job, or removes them."""
        review: types.Review = self.client.request("POST", f"{self._path}/review", dict(change))
        return review

    def similar(self) -> builtins.list[types.SimilarJob]:
        """The jobs whose samples are like this one's, the nearest first."""
        jobs: builtins.list[types.SimilarJob] = self.client.request("GET", f"{self._path}/similar")
        return jobs

    def files(self) -> builtins.list[str]:
        """The names of its reports and evidence."""
        listing: builtins.list[types.JobFile] = self.client.request("GET", f"{self._path}/files")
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
