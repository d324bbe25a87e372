"""Wheels and sdists. They are installed for the user, as by `pip install --user`."""

import email
import importlib.metadata
import shlex
import shutil
import zipfile
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from plan import DEPENDENCIES, DRIVERS, HOME, PROJECT, PYTHON, Phase, Plan, untar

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


def has_commands(info: Path) -> bool:
    entries = importlib.metadata.Distribution.at(info).entry_points
    return bool(entries.groups & {"console_scripts", "gui_scripts"}) or (
        "/scripts/" in (info / "RECORD").read_text()
    )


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
        which, runs = info.name, has_commands(info)
    else:
        sources.append(source := unpack_source(sample, HOME / "src/package"))
        describe(plan, source / "PKG-INFO", to_come)
        plan.search_for_ci(source)
        which, runs = "newest", True
    if sources:
        lines = [f"{PIP} --no-compile {shlex.quote(str(source))}" for source in sources]
        script = "".join(f"{line} || failed=$?\n" for line in lines) + "exit ${failed-0}"
        env = [*TRUST, "PIP_DISABLE_PIP_VERSION_CHECK=1", "PIP_NO_CACHE_DIR=1"]
        plan.phases.append(Phase("install", ["sh", "-c", script], str(PROJECT), env, builds=True))
    plan.phases.append(Phase("import", [*LOAD, "import", which], env=TRUST))
    if runs:
        plan.phases.append(Phase("commands", [*LOAD, "commands", which], env=TRUST, probes=True))
    plan.phases.append(Phase("exports", [*LOAD, "call", which], env=TRUST, probes=True))
    return plan
