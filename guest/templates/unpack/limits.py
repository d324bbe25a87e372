"""How much is unpacked. The host has the same limits."""

MAX_FILES = 500
MAX_PARTS = 50_000  # Of a package or a document, which are only scanned.
MAX_DEPTH = 5
MAX_FILE_BYTES = 256 << 20
MAX_BYTES = 512 << 20


class LimitError(Exception):
    """Ends all unpacking."""
