"""Sandboxes, snapshots and jobs of a blastcell lab.

with Sandbox.create("base", ttl_seconds=600) as sandbox:
    print(sandbox.exec("uname -a").stdout)
"""

from . import types
from ._exec_result import ExecResult
from .client import Client, default_client
from .errors import (
    AuthError,
    BadInputError,
    BlastcellError,
    BusyError,
    CancelledError,
    CommandError,
    ConflictError,
    GuestLostError,
    LabError,
    NotFoundError,
    ServerLostError,
    ServerTimeoutError,
)
from .filesystem import FileEntry, Filesystem
from .job import Job
from .kinds import build_template, detonate, firmware, triage
from .sandbox import Sandbox, Snapshot
from .worker import Worker

__all__ = [
    "AuthError",
    "BadInputError",
    "BlastcellError",
    "BusyError",
    "CancelledError",
    "Client",
    "CommandError",
    "ConflictError",
    "ExecResult",
    "FileEntry",
    "Filesystem",
    "GuestLostError",
    "Job",
    "LabError",
    "NotFoundError",
    "Sandbox",
    "ServerLostError",
    "ServerTimeoutError",
    "Snapshot",
    "Worker",
    "build_template",
    "default_client",
    "detonate",
    "firmware",
    "triage",
    "types",
]
