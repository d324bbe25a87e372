"""What sandboxes, snapshots and jobs have in common."""

import builtins
from collections.abc import Mapping
from typing import Any, ClassVar, Generic, Self, TypedDict, TypeVar
from urllib.parse import quote

from .client import Client, default_client

Metadata = Mapping[str, str]


class _Common(TypedDict):
    id: str
    metadata: dict[str, str]


Info = TypeVar("Info", bound=_Common)


class Resource(Generic[Info]):
    """A handle. `info` is what the server last said of it."""

    _COLLECTION: ClassVar[str]

    def __init__(self, client: Client, info: Info) -> None:
        self.client = client
        self.info = info
        self.id: str = info["id"]
        self._path = self._path_of(self.id)

    @classmethod
    def _path_of(cls, id: str) -> str:
        return f"{cls._COLLECTION}/{quote(id, safe='')}"

    @classmethod
    def get(cls, id: str, *, client: Client | None = None) -> Self:
        client = client or default_client()
        return cls(client, client.request("GET", cls._path_of(id)))

    @classmethod
    def list(
        cls, metadata: Metadata | None = None, *, client: Client | None = None, **filters: Any
    ) -> builtins.list[Self]:
        """Those that have all of `metadata`. `filters` are further query parameters of the API."""
        client = client or default_client()
        query = {"meta": [f"{key}={value}" for key, value in (metadata or {}).items()], **filters}
        return [cls(client, info) for info in client.request("GET", cls._COLLECTION, query=query)]

    @property
    def metadata(self) -> dict[str, str]:
        return dict(self.info["metadata"])

    def refresh(self) -> Self:
        self.info = self.client.request("GET", self._path)
        return self

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.id!r})"
