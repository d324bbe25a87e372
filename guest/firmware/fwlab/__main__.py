"""python3 -m fwlab IMAGE OUT BYTES FILES DEPTH ROOT [unblob]: prints the result as JSON.

ROOT is the filesystem to take for the root, or "" for the likeliest.
"""

import resource
import sys
from pathlib import Path

from .export import to_json
from .limits import Budget
from .unpack import unpack

MAX_MEMORY = 1792 << 20  # Less than the guest has, so that we fail before its kernel steps in.


def main(image: str, out: str, size: str, files: str, depth: str, root: str, *rest: str) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    try:
        budget = Budget(int(size), int(files), int(depth))
        chosen = int(root) if root else None
        result = unpack(Path(image).read_bytes(), budget, Path(out), chosen, "unblob" in rest)
    except MemoryError:
        result = {"problems": [f"unpacking needs more than the limit of {MAX_MEMORY >> 20} MiB"]}
    sys.stdout.buffer.write(to_json(result).encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
