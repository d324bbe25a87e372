"""tidy.py BUILD CACHE FILE...: runs clang-tidy, and remembers what passed by its content.

A file is checked again when it, a header of ours that it includes, the checks or the tool changes.
"""

import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

TIDY = "clang-tidy-16"
# Flags that only GCC knows, and a statement expression's unused value in TRY.
EXTRA = ["-Wno-unknown-warning-option", "-Wno-unused-value"]


@cache
def includes(file: Path, generated: Path) -> list[Path]:
    names = re.findall(r'^#include "(.+)"', file.read_text(), re.MULTILINE)
    folders = [Path("src"), Path(), file.parent, generated]
    return [folder / name for name in names for folder in folders if (folder / name).is_file()]


def content_key(file: Path, generated: Path, salt: bytes) -> str:
    seen = {file}
    queue = [file]
    while queue:
        found = set(includes(queue.pop(), generated)) - seen
        seen |= found
        queue += found
    contents = sorted(hashlib.sha256(path.read_bytes()).digest() for path in seen)
    return hashlib.sha256(b"".join([salt, *contents])).hexdigest()


def main() -> int:
    build, passed = Path(sys.argv[1]), Path(sys.argv[2])
    passed.mkdir(parents=True, exist_ok=True)
    version = subprocess.check_output([TIDY, "--version"]).splitlines()[0]
    salt = version + Path(".clang-tidy").read_bytes() + " ".join(EXTRA).encode()
    compiled = {
        entry["file"] for entry in json.loads((build / "compile_commands.json").read_text())
    }

    def check(file: Path) -> bool:
        stamp = passed / content_key(file, build / "generated", salt)
        if stamp.exists():
            return True
        command = [TIDY, "--quiet", *(f"--extra-arg={flag}" for flag in EXTRA), str(file)]
        if str(file.resolve()) in compiled:
            command += ["-p", str(build)]
        else:
            command += ["--", "-std=c++20", "-Isrc", "-I."]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode == 0:
            stamp.touch()
        else:
            print(result.stdout or result.stderr, flush=True)
        return result.returncode == 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(check, map(Path, sys.argv[3:])))) else 1


if __name__ == "__main__":
    sys.exit(main())
