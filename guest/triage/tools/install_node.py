"""Unpacks npm packages as the host has laid them out, and runs their install scripts."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from places import AFTER_POC_COPY, DOWNLOADS, POC, REQUIRES, add_line, list_own, untar

MODULES = Path("/node_modules")  # Node finds it from every folder.


def manifest_of(folder: Path) -> dict[str, Any]:
    return dict(json.loads((folder / "package.json").read_bytes()))


def link_commands(folder: Path, programs: Path) -> None:
    given = manifest_of(folder).get("bin") or {}
    programs.mkdir(parents=True, exist_ok=True)
    for name, file in ({folder.name: given} if isinstance(given, str) else given).items():
        link = programs / os.path.basename(name)
        if (folder / file).is_file() and not link.is_symlink():
            (folder / file).chmod(0o755)
            link.symlink_to(folder / file)


def run_scripts(folder: Path, programs: Path) -> None:
    scripts = manifest_of(folder).get("scripts") or {}
    if (folder / "binding.gyp").exists() and not scripts.keys() & {"preinstall", "install"}:
        scripts["install"] = "node-gyp rebuild"
    env = {
        "PATH": f"{programs}:{os.environ['PATH']}",
        "npm_config_nodedir": "/usr",
        "INIT_CWD": "/",
    }
    for event in ("preinstall", "install", "postinstall"):
        if script := scripts.get(event):
            print(folder.name, event, script, flush=True)
            subprocess.run(
                ["sh", "-c", script],
                cwd=folder,
                env=os.environ | env | {"npm_lifecycle_event": event},
                check=True,
            )


def install_all(source: Path, modules: Path, programs: Path) -> None:
    folders = []
    for archive in sorted(source.rglob("*.tgz"), key=lambda path: len(path.parts)):
        untar(archive, folder := modules / archive.relative_to(source).with_suffix(""))
        link_commands(folder, programs)
        folders.append(folder)
    for folder in reversed(folders):
        run_scripts(folder, programs)


def version_of(name: str) -> str:
    return str(manifest_of(MODULES / name)["version"])


def install_target(name: str) -> None:
    install_all(DOWNLOADS / "dependencies", MODULES, Path("/usr/local/bin"))
    list_own((MODULES / name).rglob("*"))
    if (REQUIRES / "last").exists():  # What the PoC requires must use this one too.
        shutil.rmtree(REQUIRES / "node_modules" / name, ignore_errors=True)


def install_requires(folder: Path, is_first: bool) -> None:
    modules = REQUIRES / "node_modules"
    install_all(folder / "dependencies", modules, REQUIRES / "bin")
    if not is_first:
        (REQUIRES / "last").touch()
    add_line(
        AFTER_POC_COPY,
        f"cd {modules}; for name in [!@]* @*/*; do link={POC}/node_modules/$name;"
        f' if [ -e "$name" ] && [ ! -e "$link" ]; then'
        f' mkdir -p "${{link%/*}}"; ln -s "$PWD/$name" "$link"; fi; done',
    )
