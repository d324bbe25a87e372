"""What a command in a guest did."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ExecResult:
    exit_code: int  # As a shell's: 128 plus a signal, 124 after a timeout, 126 or 127 if not run.
    ending: str  # "exited", "signaled", "timed_out" or "not_started".
    duration_ms: int
    stdout_bytes: bytes
    stderr_bytes: bytes
    truncated: bool  # Whether output past 16 MiB was dropped.

    @property
    def stdout(self) -> str:
        return self.stdout_bytes.decode(errors="replace")

    @property
    def stderr(self) -> str:
        return self.stderr_bytes.decode(errors="replace")

    @property
    def timed_out(self) -> bool:
        return self.ending == "timed_out"
