"""The walls that a bomb runs into."""

from dataclasses import dataclass


class LimitError(Exception):
    """A limit was passed. Nothing that was found before it may be reported."""


@dataclass
class Budget:
    """What one image may expand to, over all of its layers."""

    max_bytes: int
    max_files: int
    max_depth: int
    max_layers: int = 4096
    bytes_used: int = 0
    files_used: int = 0

    def spend_bytes(self, count: int) -> None:
        """Call it before allocating, wherever the image states a size."""
        self.bytes_used += count
        if self.bytes_used > self.max_bytes:
            raise LimitError(f"the image expands past the limit of {self.max_bytes >> 20} MiB")

    def spend_file(self) -> None:
        self.files_used += 1
        if self.files_used > self.max_files:
            raise LimitError(f"the image holds more than the limit of {self.max_files} files")
