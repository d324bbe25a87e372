"""Chooses and downloads a Python package and its dependencies, for the guest's Python."""

import contextlib
import io
import json
import os
import re
import subprocess
import tarfile
from concurrent.futures import ThreadPoolExecutor

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version
from pypi_index import PYTHON, File, files_of, index, time_of
from registry import (
    UNDATED,
    Fetched,
    FetchError,
    Folder,
    NotFoundError,
    UnreachableError,
    end_of_next_day,
    write_whole,
)

MARKERS = {
    "implementation_name": "cpython",
    "os_name": "posix",
    "platform_machine": "x86_64",
    "platform_python_implementation": "CPython",
    "platform_system": "Linux",
    "python_full_version": PYTHON,
    "python_version": "3.11",
    "sys_platform": "linux",
}
MAX_RESTARTS = 50
# The tools that build an sdist must work with the guest's Python, which is about so old.
OLDEST_BUILD_TOOLS = "2023-02-01"
INSTALLER = ["python3-installer", "python3-pkg-resources", "python-is-python3"]
COMPILER = ["g++", "python3-dev", "python3-pep517"]


def choose(name: str, wanted: SpecifierSet, before: str = "") -> File:
    """The newest release before that time. Without one, the newest wheel, or else sdist."""
    files = [file for file in files_of(name) if not file.is_foreign]
    versions = set(wanted.filter({file.version for file in files}))
    if not (fitting := [file for file in files if file.version in versions]):
        raise NotFoundError(f"the index has no {name}{wanted} for Python 3.11 on x86-64 Linux")
    if not before:
        return max(fitting, key=lambda file: (file.usable, file.is_wheel, file.version))
    early = {each for each in versions if time_of(name, each) < before} or {min(versions)}
    fitting = [file for file in fitting if file.version in early]
    return max(fitting, key=lambda file: (file.usable, file.version, file.is_wheel))


def read_requirements(files: list[File], folder: Folder) -> list[dict[str, list[str]]]:
    """What each `requires`, and needs to `build`. A package's archive is opened only in a guest."""
    with ThreadPoolExecutor(8) as pool:
        paths = [*pool.map(lambda file: folder.get(index(), file.download), files)]
    if unread := {path for path in paths if not path.with_suffix(".json").exists()}:
        with tarfile.open(fileobj=(bundle := io.BytesIO()), mode="w") as archive:
            archive.dereference = True
            for path in unread:
                archive.add(path, path.name)
        guest = [
            "--template",
            "unpack",
            "--network",
            "none",
            "--",
            "python3",
            "/opt/requirements.py",
        ]
        command = [os.environ["BLASTCELL_BIN"], "run", *guest]
        read = subprocess.run(command, input=bundle.getvalue(), capture_output=True, check=False)
        if read.returncode != 0:
            said = read.stderr.decode(errors="replace")[-300:]
            raise UnreachableError("cannot read its requirements: " + said)
        answers = json.loads(read.stdout)
        for path in unread:
            write_whole(path.with_suffix(".json"), json.dumps(answers[path.name]).encode())
    return [json.loads(path.with_suffix(".json").read_bytes()) for path in paths]


def applicable(lines: list[str], extras: set[str]) -> list[Requirement]:
    """Leaves out those with a URL: only the index is asked."""
    found = []
    for line in lines:
        with contextlib.suppress(InvalidRequirement):
            need = Requirement(line)
            settings = [MARKERS | {"extra": extra} for extra in {"", *extras}]
            if not need.url and (not need.marker or any(map(need.marker.evaluate, settings))):
                found.append(need)
    return found


def descend(
    needs: list[Requirement], learnt: dict[str, SpecifierSet], folder: Folder, before: str
) -> dict[str, File | None]:
    """Goes down level by level. If a later need rules out a choice, it adds to `learnt`."""
    chosen: dict[str, File | None] = {}
    wanted: dict[str, SpecifierSet] = dict(learnt)
    seen: set[str] = set()

    def try_to_choose(name: str) -> File | None:
        with contextlib.suppress(NotFoundError):
            return choose(name, wanted[name], before)
        return None

    while needs := [need for need in needs if str(need) not in seen]:
        seen.update(map(str, needs))
        names: list[str] = [canonicalize_name(need.name) for need in needs]
        for name, need in zip(names, needs, strict=True):
            wanted[name] = wanted.get(name, SpecifierSet()) & need.specifier
            file = chosen.get(name)
            if file and not need.specifier.contains(file.version, True) and try_to_choose(name):
                learnt[name] = wanted[name]
        with ThreadPoolExecutor(8) as pool:
            new = sorted({*names} - chosen.keys())
            chosen.update(zip(new, pool.map(try_to_choose, new), strict=True))
        found = [
            (need, file) for name, need in zip(names, needs, strict=True) if (file := chosen[name])
        ]
        answers = read_requirements([file for _, file in found], folder)
        needs = [
            further
            for (need, _), answer in zip(found, answers, strict=True)
            for further in applicable(answer["requires"], need.extras)
        ]
    return chosen


def resolve(needs: list[Requirement], folder: Folder, before: str = "") -> dict[str, File | None]:
    """Nothing stands for a package that the index lacks."""
    learnt: dict[str, SpecifierSet] = {}
    for _ in range(MAX_RESTARTS):
        earlier = dict(learnt)
        chosen = descend(needs, learnt, folder, before)
        if learnt == earlier:
            return chosen
    raise FetchError("its dependencies rule each other out")


def fetch_pypi(name: str, version: str, folder: Folder) -> None:
    root = choose(name, SpecifierSet("==" * version[:1].isalnum() + version))
    for file in resolve([Requirement(f"{name}=={root.version}")], folder).values():
        if file:  # The guest names what is missing.
            place = "" if file.name == root.name else "dependencies/"
            folder.add(place + file.name, index(), file.download)


def save_for_install(needs: list[Requirement], folder: Folder, before: str) -> Fetched:
    """Each goes to dependencies/, and what builds an sdist to build/SDIST/."""
    fetched = Fetched(packages=[*INSTALLER])
    for name, file in resolve(needs, folder, before).items():
        if not file:
            raise FetchError(f"the index has no {name} that fits, for Python {PYTHON} on Linux")
        folder.add("dependencies/" + file.name, index(), file.download)
        fetched.dependencies.append(f"{name}@{file.version}")
        if file.is_wheel:
            continue
        fetched.packages = INSTALLER + COMPILER
        tools = applicable(read_requirements([file], folder)[0]["build"], set())
        for tool in resolve(tools, folder, before and max(before, OLDEST_BUILD_TOOLS)).values():
            if tool and tool.is_wheel:
                folder.add(f"build/{file.name}/{tool.name}", index(), tool.download)
    return fetched


def list_versions(name: str) -> list[str]:
    return [str(version) for version in {file.version for file in files_of(name)}]


def fetch_release(name: str, version: str, folder: Folder) -> Fetched:
    versions = {file.version: file.version for file in files_of(name)}
    try:
        exact = versions[Version(version)]
    except (InvalidVersion, KeyError):
        raise NotFoundError(f"the index has no {name}@{version}") from None
    time = time_of(name, exact)
    fetched = save_for_install([Requirement(f"{name}=={exact}")], folder, end_of_next_day(time))
    del fetched.dependencies[0]
    fetched.version, fetched.date = str(exact), time[:10]
    fetched.notes = [UNDATED] if fetched.dependencies and not time else []
    return fetched


def fetch_required(names: list[str], folder: Folder) -> Fetched:
    try:
        needs = [Requirement(re.sub(r"@(?=\d)", "==", name)) for name in names]
    except InvalidRequirement as error:
        raise FetchError(f"a Python requirement is malformed: {error}") from error
    return save_for_install(needs, folder, "")
