"""tidy.py BUILD CACHE FILE...: runs clang-tidy, and remembers what passed by its content.

A file is checked again when it, a header of ours that it includes, the checks or the tool changes.
Files that the build compiles as one are checked as one, which is several times faster.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

# From release 22 on, the checks skip system headers, which makes them several times faster.
TIDY = "clang-tidy-22"
COMPILER = "clang++-22"
PRECOMPILED = Path("scripts/tidy_precompiled.h")
FLAGS = ["-std=gnu++20", "-Isrc", "-I.", "-w"]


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


def own_flags(entry: dict[str, str]) -> list[str]:
    """The folders and macros of a compile command."""
    command = entry["command"].replace("-isystem ", "-isystem")
    kept = ("-I", "-isystem", "-D")
    return [
        word for word in shlex.split(command) if word.startswith(kept) and "FORTIFY" not in word
    ]


def sources_of(entry: dict[str, str]) -> list[Path]:
    """The files of a compile command. In a unity build, that is all that its one file includes."""
    file = Path(entry["file"])
    if file.parent.name != "Unity":
        return [file]
    return [Path(name) for name in re.findall(r'#include "(.+)"', file.read_text())]


def main() -> int:
    build, passed = Path(sys.argv[1]), Path(sys.argv[2])
    passed.mkdir(parents=True, exist_ok=True)
    version = subprocess.check_output([TIDY, "--version"]).splitlines()[0]
    salt = version + Path(".clang-tidy").read_bytes() + " ".join(FLAGS).encode()
    entries = json.loads((build / "compile_commands.json").read_text())
    entry_of = {file: entry for entry in entries for file in sources_of(entry)}
    stamps = {
        file: passed / content_key(file, build / "generated", salt)
        for file in map(Path, sys.argv[3:])
    }
    due: dict[str, list[Path]] = {}
    for file, stamp in stamps.items():
        if not stamp.exists():
            due.setdefault(entry_of.get(file.resolve(), {}).get("file", str(file)), []).append(file)
    parsed = build / "tidy.pch"
    if due:
        precompile = ["-fpch-instantiate-templates", "-x", "c++-header", str(PRECOMPILED)]
        subprocess.run([COMPILER, *FLAGS, *precompile, "-o", str(parsed)], check=True)

    def check(files: list[Path]) -> bool:
        entry = entry_of.get(files[0].resolve())
        with tempfile.NamedTemporaryFile("w", suffix=".cc") as unity:
            unity.writelines(f'#include "{file.resolve()}"  // NOLINT\n' for file in files)
            unity.flush()
            command = [TIDY, "--quiet", "--config-file=.clang-tidy", unity.name, "--", *FLAGS]
            command += ["-include-pch", str(parsed), *(own_flags(entry) if entry else [])]
            result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            print(result.stdout or result.stderr, flush=True)
            return False
        for file in files:
            stamps[file].touch()
        return True

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(check, due.values()))) else 1


if __name__ == "__main__":
    sys.exit(main())
