"""What can be said of a tree without running it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    id: str
    severity: str  # "info", "low", "medium" or "high".
    title: str
    path: str
    detail: str = ""
