"""Makes a Go workspace of the modules that the host has chosen, so that Go needs no proxy."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from places import AFTER_POC_COPY, DOWNLOADS, POC, TARGET, add_line, list_own

HOME = Path("/opt/go")
USUAL_PACKAGES = ["fmt", "log", "os", "strings", "time"]


def go(*words: str) -> str:
    env = {"GOENV": str(HOME / "env"), "PATH": "/usr/local/bin:/usr/bin", "HOME": "/root"}
    return subprocess.check_output(["go", *words], env=env, text=True, umask=0)


def unzip(archive: Path, inner: str, target: Path) -> None:
    with tempfile.TemporaryDirectory(dir=DOWNLOADS) as work:
        subprocess.run(["unzip", "-qo", archive, "-d", work], check=True)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(next(Path(work).glob(inner)), target)


def set_up() -> None:
    (HOME / "cache").mkdir(parents=True)
    (HOME / "cache").chmod(0o777)
    (HOME / "env").write_text(
        f"GOPROXY=off\nGOTOOLCHAIN=local\nGOFLAGS=-buildvcs=false\nGOCACHE={HOME}/cache\n"
    )
    if (DOWNLOADS / "go.zip").exists():
        unzip(DOWNLOADS / "go.zip", "golang.org/toolchain@*", HOME / "root")
        for program in (*HOME.glob("root/bin/*"), *HOME.glob("root/pkg/tool/*/*")):
            program.chmod(0o755)
        Path("/usr/local/bin/go").symlink_to(HOME / "root/bin/go")
    go("build", *USUAL_PACKAGES)


def install_target(name: str) -> None:
    language = re.findall(r"1\.\d+", go("version"))[0]
    folders = []
    for number, archive in enumerate(sorted(DOWNLOADS.rglob("*.zip"))):
        inner = str(archive.relative_to(DOWNLOADS).with_suffix(""))
        module = inner.rpartition("@")[0]
        unzip(
            archive, inner, folder := TARGET if module == name else HOME / "modules" / str(number)
        )
        manifest = folder / "go.mod"
        own = re.search(r"(?m)^go (1\.\d+)", manifest.read_text() if manifest.exists() else "")
        # Without its requirements, which would have Go look for other versions.
        manifest.write_text(f"module {module}\ngo {own[1] if own else '1.16'}\n")
        folders.append(f"use {folder}\n")
    (HOME / "go.work").write_text(f"go {language}\n" + "".join(folders))
    list_own(TARGET.rglob("*"))
    add_line(
        AFTER_POC_COPY,
        f"cd {POC}; module=$(grep -s ^module go.mod || echo module poc);"
        f" printf '%s\\ngo {language}\\n' \"$module\" >go.mod; echo use {POC} >>{HOME}/go.work;"
        f" chmod -R a+rwX {HOME}/cache",
    )
