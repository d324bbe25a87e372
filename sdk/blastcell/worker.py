"""The workers of a cluster."""

import builtins
from typing import Self
from urllib.parse import quote

from . import types
from .client import Client, default_client


class Worker:
    """One worker, as it last described itself in `info`."""

    def __init__(self, client: Client, info: types.Worker) -> None:
        self.client = client
        self.info = info
        self.id: str = info["id"]

    @classmethod
    def list(cls, *, client: Client | None = None) -> builtins.list[Self]:
        """A single host has none."""
        client = client or default_client()
        return [cls(client, info) for info in client.request("GET", "/v1/workers")]

    def drain(self) -> None:
        """Has it finish its jobs, move its sandboxes and exit. Does not wait."""
        self.client.request("POST", f"/v1/workers/{quote(self.id, safe='')}/drain")
