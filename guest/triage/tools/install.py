"""Installs what a triage has downloaded, as root in its guest, and then deletes the downloads.

install.py target TYPE NAME      a package of that registry
install.py version TYPE NAME     prints its installed version
install.py requires first|last   the PoC's dependencies, before or after the target in its paths
install.py go                    the Go compiler's settings
install.py repository            a repository with no commit checked out
install.py patch FOLDER...       applies a patch to the target's files and those folders
"""

import shutil
import subprocess
import sys
from pathlib import Path

import install_go
import install_node
import install_python
from places import DOWNLOADS, POC_ENVIRONMENT, REQUIRES, TARGET, add_line, list_own


def install_jars() -> None:
    for name in ("target", "dependencies"):
        (DOWNLOADS / name).mkdir(parents=True, exist_ok=True)
        shutil.move(DOWNLOADS / name, Path("/opt", name))
    # An artifact that is only a POM stands for those that it lists.
    list_own([*TARGET.iterdir()] or Path("/opt/dependencies").iterdir())


def install_requires(is_first: bool) -> None:
    REQUIRES.mkdir()
    add_line(POC_ENVIRONMENT, f"export PATH=$PATH:{REQUIRES}/bin")
    if (DOWNLOADS / "pypi").exists():
        install_python.install_requires(DOWNLOADS / "pypi", is_first)
    if (DOWNLOADS / "npm").exists():
        install_node.install_requires(DOWNLOADS / "npm", is_first)
    if (DOWNLOADS / "maven").exists():
        shutil.move(DOWNLOADS / "maven/dependencies", REQUIRES / "java")
        paths = ["${CLASSPATH:-.}", f"{REQUIRES}/java/*"]
        add_line(
            POC_ENVIRONMENT, f'export CLASSPATH="{":".join(paths[::-1] if is_first else paths)}"'
        )


def install_repository() -> None:
    subprocess.run(["git", "init", "-q", TARGET], check=True)
    subprocess.run(["git", "config", "--system", "safe.directory", TARGET], check=True)
    shutil.copytree(DOWNLOADS, TARGET / ".git", dirs_exist_ok=True, copy_function=shutil.move)


def main() -> None:
    match sys.argv[1:]:
        case ["target", "pypi", name]:
            install_python.install_target(name)
        case ["target", "npm", name]:
            install_node.install_target(name)
        case ["target", "maven", _]:
            install_jars()
        case ["target", "golang", name]:
            install_go.install_target(name)
        case ["version", kind, name]:
            print((install_python.version_of if kind == "pypi" else install_node.version_of)(name))
        case ["requires", order]:
            install_requires(order == "first")
        case ["go"]:
            install_go.set_up()
        case ["repository"]:
            install_repository()
        case ["patch", *folders]:
            from apply_patch import apply_patch  # Its library is installed only for this.

            apply_patch(DOWNLOADS / "patch", [*map(Path, folders)])
        case _:
            sys.exit(__doc__)
    shutil.rmtree(DOWNLOADS, ignore_errors=True)


try:
    main()
except subprocess.CalledProcessError as error:
    sys.exit(f"{Path(error.cmd[0]).name} ended with status {error.returncode}")
