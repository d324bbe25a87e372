"""What can go wrong. What a guest's command did is a result, not one of these."""

from . import types
from ._exec_result import ExecResult


class BlastcellError(Exception):
    """The base of them all."""


class BadInputError(BlastcellError):
    """The caller's mistake."""


class AuthError(BlastcellError):
    """The key is missing or revoked, or lacks the role."""


class NotFoundError(BlastcellError):
    """No such sandbox, snapshot, job or guest file."""


class ConflictError(BlastcellError):
    """Not possible in the present state, such as a command in a paused sandbox."""


class CancelledError(ConflictError):
    """The job or the call was cancelled."""


class BusyError(BlastcellError):
    """No room now; the same call may succeed later."""


class LabError(BlastcellError):
    """The lab failed, which says nothing about the sample."""


class GuestLostError(LabError):
    """The VM or its agent died."""


class ServerLostError(LabError):
    """The server could not be reached, or went away in mid-call."""


class ServerTimeoutError(ServerLostError):
    """The server answers nothing at all: it is frozen, or cut off."""


class CommandError(BlastcellError):
    """A command that was run with `check=True` did not exit with 0."""

    def __init__(self, result: ExecResult) -> None:
        super().__init__(f"the command exited with {result.exit_code}: {result.stderr[-500:]!r}")
        self.result = result


_BY_CODE: dict[str, type[BlastcellError]] = {
    "bad_input": BadInputError,
    "unauthorized": AuthError,
    "forbidden": AuthError,
    "not_found": NotFoundError,
    "conflict": ConflictError,
    "cancelled": CancelledError,
    "busy": BusyError,
    "rate_limited": BusyError,
    "guest_lost": GuestLostError,
}


def error_from(body: types.Error) -> BlastcellError:
    """The exception for an error body of the API."""
    return _BY_CODE.get(body["code"], LabError)(body["error"])
