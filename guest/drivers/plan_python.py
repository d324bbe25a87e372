"""Wheels and sdists. They are installed for the user, as by `pip install --user`."""

import contextlib
import email
import importlib.metadata
import re
import shlex
import shutil
import tomllib
import zipfile
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from plan import (
    DEPENDENCIES,
    DRIVERS,
    HOME,
    MAX_COMMANDS,
    PROJECT,
    PYTHON,
    Phase,
    Plan,
    mapping,
    untar,
)

SITE = HOME / ".local/lib/python3.11/site-packages"
LOAD = [*PYTHON, str(DRIVERS / "load.py")]
PIP = "pip install -q --user --break-system-packages --no-index --no-deps --no-build-isolation"
# certifi has a list of its own, without the lab's authority.
TRUST = [
    f"{name}=/etc/ssl/certs/ca-certificates.crt" for name in ("REQUESTS_CA_BUNDLE", "SSL_CERT_FILE")
]


def install_wheel(wheel: Path) -> tuple[Path, list[Path]]:
    """Returns its .dist-info folder, and what it has in SITE. No code of a wheel runs for this."""
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(SITE)
        names = [name for name in archive.namelist() if not name.endswith("/")]
        for info in archive.infolist():
            if info.external_attr >> 16 & 0o100 and (SITE / info.filename).is_file():
                (SITE / info.filename).chmod(0o755)
    tops = [SITE / name for name in sorted({name.split("/")[0] for name in names})]
    for data in (top for top in tops if top.suffix == ".data"):
        for library in data.glob("p*lib"):
            shutil.copytree(library, SITE, dirs_exist_ok=True)
            tops += [SITE / file.name for file in library.iterdir()]
    own = next(top for top in tops if top.suffix == ".dist-info" and (top / "METADATA").exists())
    # The loader goes by this list, so the package must not be the one to write it.
    (own / "RECORD").write_text("".join(f'"{name}",,\n' for name in names))
    return own, tops


def unpack_source(archive: Path, folder: Path) -> Path:
    if not zipfile.is_zipfile(archive):
        untar(archive, folder)
        return folder
    with zipfile.ZipFile(archive) as source:
        source.extractall(folder)
    return next(folder.iterdir())


def describe(plan: Plan, metadata: Path, to_come: set[str]) -> None:
    fields = email.message_from_bytes(metadata.read_bytes() if metadata.exists() else b"")
    plan.name, plan.version = str(fields.get("Name", "")), str(fields.get("Version", ""))
    paths = [str(SITE), "/usr/lib/python3/dist-packages"]
    folders = (file.name.split("-")[0] for path in paths for file in Path(path).glob("*-info"))
    present = {canonicalize_name(name.removesuffix(".egg")) for name in folders} | to_come
    for line in fields.get_all("Requires-Dist", []):
        wanted = Requirement(line)
        applies = not wanted.marker or wanted.marker.evaluate({"extra": ""})
        if applies and canonicalize_name(wanted.name) not in present:
            plan.lack(f"{wanted.name}{wanted.specifier}")


def entry_commands(info: Path) -> set[str]:
    entries = importlib.metadata.Distribution.at(info).entry_points
    return {entry.name for entry in entries if entry.group in ("console_scripts", "gui_scripts")}


def count_commands(info: Path) -> int:
    scripts = re.findall(r'(?m)^"[^/]+\.data/scripts/(.+)",,$', (info / "RECORD").read_text())
    return len(entry_commands(info).union(scripts))


def count_declared_commands(source: Path) -> int:
    """Those that an sdist is known to have before it is built."""
    lists = source.glob("**/*.egg-info/entry_points.txt")
    counts = [len(entry_commands(file.parent)) for file in lists]
    with contextlib.suppress(OSError, ValueError):
        project = mapping(tomllib.loads((source / "pyproject.toml").read_text()).get("project"))
        counts.append(len(mapping(project.get("scripts")) | mapping(project.get("gui-scripts"))))
    return max(counts, default=0)


def plan_python(sample: Path, is_wheel: bool) -> Plan:
    plan = Plan()
    SITE.mkdir(parents=True, exist_ok=True)
    sources: list[Path] = []
    to_come: set[str] = set()
    for number, file in enumerate(sorted(DEPENDENCIES.glob("*"))):
        if file.suffix == ".whl":
            install_wheel(file)
        else:
            sources.append(unpack_source(file, HOME / f"src/{number}"))
            to_come.add(canonicalize_name(file.name.rpartition("-")[0]))
    if is_wheel:
        info, tops = install_wheel(sample)
        describe(plan, info / "METADATA", to_come)
        plan.search_for_ci(*tops)
        which, commands = info.name, count_commands(info)
    else:
        sources.append(source := unpack_source(sample, HOME / "src/package"))
        describe(plan, source / "PKG-INFO", to_come)
        plan.search_for_ci(source)
        which, commands = "newest", count_declared_commands(source)
    if commands > MAX_COMMANDS:
        plan.leave_out(f"{commands - MAX_COMMANDS} commands", f"only {MAX_COMMANDS} are run")
    if sources:
        lines = [f"{PIP} --no-compile {shlex.quote(str(source))}" for source in sources]
        script = "".join(f"{line} || failed=$?\n" for line in lines) + "exit ${failed-0}"
        env = [*TRUST, "PIP_DISABLE_PIP_VERSION_CHECK=1", "PIP_NO_CACHE_DIR=1"]
        plan.phases.append(Phase("install", ["sh", "-c", script], str(PROJECT), env, builds=True))
    plan.phases.append(Phase("import", [*LOAD, "import", which], env=TRUST))
    if commands or not is_wheel:
        plan.phases.append(Phase("commands", [*LOAD, "commands", which], env=TRUST, probes=True))
    plan.phases.append(Phase("exports", [*LOAD, "call", which], env=TRUST, probes=True))
    return plan
