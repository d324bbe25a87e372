"""python3 -m fwlab IMAGE OUT MAX_BYTES MAX_FILES MAX_DEPTH: prints the result as JSON."""

import resource
import sys
from pathlib import Path

from .export import to_json
from .limits import Budget
from .unpack import unpack

MAX_MEMORY = 1792 << 20  # Less than the guest has, so that we fail before its kernel steps in.


def main(image: str, out: str, *limits: str) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    try:
        result = unpack(Path(image).read_bytes(), Budget(*map(int, limits)), Path(out))
    except MemoryError:
        result = {"problems": [f"unpacking needs more than the limit of {MAX_MEMORY >> 20} MiB"]}
    sys.stdout.buffer.write(to_json(result).encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
