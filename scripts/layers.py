"""layers.py [ROOT]: checks that the source is laid out as docs/architecture.md says."""

import ast
import graphlib
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# The layers within each folder, from the top down. A layer may include only those below it.
# Folders that share a string stand side by side, and do not include each other.
ORDER = {
    Path("src"): [
        "cli console",
        "bench",
        "check",
        "server",
        "fetch",
        "jobs",
        "behaviour",
        "report engine",
        "model",
        "codec",
        "protocol",
        "base",
    ],
    Path("src/server"): ["serve", "compat", "api", "cluster", "client", "http"],
    Path("src/engine"): ["templates", "sandbox", "vmm", "network", "store image jail"],
}
JOBS = Path("src/jobs")  # Each folder in it is a job. Its own files are what all jobs share.
JUDGES = ("src/jobs/*/judge", "src/behaviour/rules")
SHARED_WITH_GUEST = ("src/base", "src/protocol")
ARCHITECTURE = Path("docs/architecture.md")
SDK = Path("sdk/blastcell")

Includes = dict[Path, list[Path]]


def read_includes() -> Includes:
    """What each file includes. A header that is not ours keeps the name that it was included by."""

    def find(name: str, beside: Path) -> Path:
        places = (Path(os.path.normpath(folder / name)) for folder in (beside, Path("src"), Path()))
        return next((place for place in places if place.is_file()), Path(name))

    directive = re.compile(r'^\s*#\s*include\s*["<](.+?)[">]', re.MULTILINE)
    return {
        file: [find(name, file.parent) for name in directive.findall(file.read_text())]
        for file in sorted([*Path("src").rglob("*"), *Path("guest").rglob("*")])
        if file.suffix in (".cc", ".c", ".h")
    }


def depth_of(folder: Path, file: Path) -> int | None:
    """How far from the top of `folder` the file's layer is."""
    name = file.relative_to(folder).parts[0]
    return next((at for at, names in enumerate(ORDER[folder]) if name in names.split()), None)


def why_forbidden(file: Path, header: Path) -> str | None:
    if file.is_relative_to("guest"):
        if header.is_relative_to("src") and not any(map(header.is_relative_to, SHARED_WITH_GUEST)):
            return f"guest code may use only {' and '.join(SHARED_WITH_GUEST)}"
        return None
    if header.is_relative_to("guest"):
        return "host code may not use guest code"
    shared = Path(os.path.commonpath([file, header]))
    if shared == JOBS and header.parent != JOBS:
        if file.parent == JOBS:
            return "what all jobs share may not use one job"
        return "no job may use another"
    if shared in ORDER:
        own, other = depth_of(shared, file), depth_of(shared, header)
        if own is not None and other is not None and other <= own:
            return "includes must point down"
    return None


def check_includes(includes: Includes) -> Iterator[str]:
    for file, headers in includes.items():
        for folder in ORDER:
            if file.is_relative_to(folder) and depth_of(folder, file) is None:
                yield f"{file}: belongs to no layer of {folder}; see ORDER in scripts/layers.py"
        for header in headers:
            if reason := why_forbidden(file, header):
                yield f"{file}: includes {header}, but {reason}"


def check_judges(includes: Includes) -> Iterator[str]:
    """Judging is a function of recorded evidence, so it needs neither JSON nor a guest."""
    for file in includes:
        if not any(folder.match(judge) for folder in file.parents for judge in JUDGES):
            continue
        chains = [[file]]
        seen = {file}
        for chain in chains:  # It grows on the way, so the shortest chain is found first.
            if chain[-1].is_relative_to("nlohmann") or chain[-1].is_relative_to("src/engine"):
                way = " -> ".join(map(str, chain[1:]))
                yield f"{file}: judging code may include neither JSON nor the engine: {way}"
                break
            fresh = [header for header in includes.get(chain[-1], []) if header not in seen]
            seen.update(fresh)
            chains += [[*chain, header] for header in fresh]


def check_table() -> Iterator[str]:
    first_cells = re.findall(r"^\|([^|\n]*)\|", ARCHITECTURE.read_text(), re.MULTILINE)
    listed = set(map(Path, re.findall(r"`(src/[^`]+)`", " ".join(first_cells))))
    folders = {each for parent in (*ORDER, JOBS) for each in parent.glob("*") if each.is_dir()}
    for folder in sorted(folders - listed - ORDER.keys()):
        yield f"{ARCHITECTURE}: its table leaves out {folder}"
    for folder in sorted(listed):
        if not folder.is_dir():
            yield f"{ARCHITECTURE}: its table lists {folder}, which is no folder"


def check_sdk() -> Iterator[str]:
    """An import that only the type checker follows counts too."""
    imports = graphlib.TopologicalSorter[str]()
    for file in sorted(SDK.glob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.level:
                modules = [node.module] if node.module else [alias.name for alias in node.names]
                imports.add(file.stem, *modules)
    try:
        imports.prepare()
    except graphlib.CycleError as cycle:
        yield f"{SDK}: its imports form a cycle: {' -> '.join(reversed(cycle.args[1]))}"


def main() -> int:
    os.chdir(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent)
    includes = read_includes()
    problems = [*check_includes(includes), *check_judges(includes), *check_table(), *check_sdk()]
    for problem in problems:
        print(problem)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
