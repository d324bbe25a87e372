"""Installs wheels, and builds them from sdists."""

import contextlib
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from places import DOWNLOADS, POC_ENVIRONMENT, REQUIRES, add_line, list_own

IMPORT_SECONDS = 300


def install_wheel(wheel: Path, prefix: Path | None = None) -> None:
    """For all of the guest's Python, or else with its modules in PREFIX/python."""
    import installer  # type: ignore[import-not-found]
    import installer.destinations  # type: ignore[import-not-found]
    import installer.sources  # type: ignore[import-not-found]

    paths = sysconfig.get_paths() | {"headers": "/usr/local/include"}
    if prefix:
        paths = dict.fromkeys(("purelib", "platlib"), f"{prefix}/python")
        paths |= {"scripts": f"{prefix}/bin", "data": str(prefix), "headers": f"{prefix}/include"}

    class Replacing(installer.destinations.SchemeDictionaryDestination):  # type: ignore[misc]
        """Two packages may have the same file, and pip lets the later one win."""

        def write_to_fs(self, scheme: str, path: str, *more: object, **named: object) -> object:
            Path(paths[scheme], path).unlink(missing_ok=True)
            return super().write_to_fs(scheme, path, *more, **named)

    with installer.sources.WheelFile.open(wheel) as source:
        installer.install(source, Replacing(paths, sys.executable, "posix"), {})


def build_wheel(sdist: Path, tools: Path) -> Path:
    import tomllib

    import pep517  # type: ignore[import-not-found]

    print("building", sdist.name, flush=True)
    work = Path(tempfile.mkdtemp(dir=DOWNLOADS))
    for wheel in tools.glob("*.whl"):
        install_wheel(wheel, work)
    shutil.unpack_archive(sdist, work / "source")
    [source] = (each for each in (work / "source").iterdir() if each.is_dir())
    settings = source / "pyproject.toml"
    system = tomllib.loads(settings.read_text() if settings.exists() else "").get(
        "build-system", {}
    )

    def run(command: list[str], cwd: str, extra_environ: dict[str, str]) -> None:
        env = {"PYTHONPATH": f"{work}/python", "PATH": f"{work}/bin:{os.environ['PATH']}"}
        done = subprocess.run(
            command,
            cwd=cwd,
            env=os.environ | env | extra_environ,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=False,
        )
        if done.returncode != 0:
            sys.exit(f"{done.stdout[-2000:].decode(errors='replace')}\n{sdist.name} does not build")

    backend = system.get("build-backend", "setuptools.build_meta:__legacy__")
    hooks = pep517.Pep517HookCaller(source, backend, system.get("backend-path"), run)
    return work / str(hooks.build_wheel(work))


def install_all(folder: Path, prefix: Path | None = None) -> None:
    for file in sorted((folder / "dependencies").iterdir()):
        is_wheel = file.suffix == ".whl"
        install_wheel(file if is_wheel else build_wheel(file, folder / "build" / file.name), prefix)


def compile_by_import(modules: set[str], path: str = "") -> None:
    """The PoC's user cannot write compiled modules, and every attempt would make them anew."""
    script = (
        "import sys\nfor name in sys.argv[1:]:\n try: __import__(name)\n except BaseException: pass"
    )
    with contextlib.suppress(subprocess.TimeoutExpired):
        subprocess.run(
            [sys.executable, "-Pc", script, *sorted(modules)],
            env={"PYTHONPATH": path},
            capture_output=True,
            timeout=IMPORT_SECONDS,
            check=False,
        )


def version_of(name: str) -> str:
    import importlib.metadata

    return importlib.metadata.version(name)


def install_target(name: str) -> None:
    import importlib.metadata

    install_all(DOWNLOADS)
    site = sysconfig.get_path("purelib")
    [own] = importlib.metadata.distributions(name=name, path=[site])
    files = own.files or []
    list_own(Path(os.path.normpath(Path(site, file))) for file in files)
    tops = (file.parts[0].partition(".")[0] for file in files if file.suffix in (".py", ".so"))
    compile_by_import({top for top in tops if top.isidentifier() and not top.startswith("test")})


def install_requires(folder: Path, is_first: bool) -> None:
    install_all(folder, REQUIRES)
    modules = REQUIRES / "python"
    compile_by_import(
        {path.stem for path in modules.iterdir() if path.stem.isidentifier()}, str(modules)
    )
    if is_first:
        add_line(POC_ENVIRONMENT, f"export PYTHONPATH={modules}${{PYTHONPATH:+:$PYTHONPATH}}")
        return
    # PYTHONPATH comes before the system's own folders, where the target may be.
    (REQUIRES / "site").mkdir()
    (REQUIRES / "site/sitecustomize.py").write_text(f"import sys\nsys.path.append('{modules}')\n")
    add_line(POC_ENVIRONMENT, f"export PYTHONPATH=${{PYTHONPATH:+$PYTHONPATH:}}{REQUIRES}/site")
