"""Applies a project's patch to its installed files, whose paths begin differently."""

import subprocess
import sys
from pathlib import Path

import unidiff  # type: ignore[import-untyped]
from places import OWN_FILES, add_line


def shared_end(one: Path, other: Path) -> int:
    pairs = zip(reversed(one.parts), reversed(other.parts), strict=False)
    return next(
        (count for count, (a, b) in enumerate(pairs) if a != b),
        min(len(one.parts), len(other.parts)),
    )


def candidates(name: Path, files: list[Path]) -> list[Path]:
    """Those whose paths end most like it, the shortest first."""
    alike = [file for file in files if file.name == name.name]
    best = max((shared_end(name, file) for file in alike), default=0)
    return sorted(
        (file for file in alike if shared_end(name, file) == best), key=lambda file: len(file.parts)
    )


def patch(file: Path, text: str, *options: str) -> subprocess.CompletedProcess[bytes]:
    content = text.encode(errors="surrogateescape")
    if file.exists() and b"\r\n" in file.read_bytes()[:4096]:
        content = content.replace(b"\n", b"\r\n")
    command = [
        "patch",
        "--binary",
        "--force",
        "--no-backup-if-mismatch",
        "-r-",
        *options,
        str(file),
    ]
    return subprocess.run(command, input=content, capture_output=True, check=False)


def is_beside_the_code(name: Path) -> bool:
    """A package ships no tests or documents, and a file of that name in it is another."""
    folders = {"test", "tests", "spec", "__tests__", "testdata", "doc", "docs", "examples"}
    return bool(folders & {*name.parts[:-1]}) or name.suffix.lower() in ("", ".md", ".rst", ".txt")


def apply_patch(file: Path, folders: list[Path]) -> None:
    changes = unidiff.PatchSet(file.read_text("utf-8-sig", "surrogateescape"))
    files = [*map(Path, OWN_FILES.read_text().splitlines())] if OWN_FILES.exists() else []
    files += [each for folder in folders for each in (folder, *folder.rglob("*")) if each.is_file()]
    starts: dict[Path, Path] = {}  # Of paths in the patch, and what they are in the guest.
    for change in sorted(changes, key=lambda change: change.is_added_file):
        name = Path(change.target_file if change.is_added_file else change.source_file)
        if change.is_added_file:
            places = [
                real / name.relative_to(start)
                for start, real in starts.items()
                if name.parts[1:] and name.is_relative_to(start)
            ]
        else:
            places = candidates(name, files)
        fitting = [
            place
            for place in places
            if change.is_added_file or patch(place, str(change), "--dry-run").returncode == 0
        ]
        if not fitting and is_beside_the_code(name) and not (places and name.suffix == ""):
            print("skipped", name)
            continue
        if not fitting:
            why = (
                patch(places[0], str(change), "--dry-run").stdout.decode(errors="replace")
                if places
                else "the target has no such file"
            )
            sys.exit(f"it does not apply to {name}: {why}")
        place = fitting[0]
        place.parent.mkdir(parents=True, exist_ok=True)
        patch(place, str(change)).check_returncode()
        print("patched", place)
        if change.is_added_file and OWN_FILES.exists():
            add_line(OWN_FILES, str(place))
        depth = min(shared_end(name, place), len(name.parts)) - 1
        start = name.parents[depth]
        for spelling in {
            start,
            Path("b", *start.parts[1:]) if start.parts[:1] == ("a",) else start,
        }:
            starts[spelling] = place.parents[depth]
    if not starts:
        sys.exit("the target has none of its files")
