"""Container images, whose entry point runs in the image's root as the image's user."""

import os
import shutil
import subprocess
from pathlib import Path

from plan import DRIVERS, Phase, Plan
from unpack_archive import AUTHORITY, BUNDLES, inside, read_image, remove, unpack  # type: ignore[import-not-found]

ROOT = Path("/var/lib/containers/rootfs")


def furnish() -> None:
    """Gives it what a container runtime would."""
    files = {name: Path(name).read_bytes() for name in ("/etc/resolv.conf", "/etc/hosts")}
    authority = AUTHORITY.read_bytes()
    with inside(ROOT):
        for folder in ("/etc", "/dev", "/proc", "/sys"):
            if os.path.islink(folder):
                os.unlink(folder)
            os.makedirs(folder, exist_ok=True)
        for name, content in files.items():
            remove(Path(name))
            Path(name).write_bytes(content)
        for bundle in filter(os.path.isfile, BUNDLES):
            with open(bundle, "ab") as file:
                file.write(b"\n" + authority)
    for folder in ("dev", "proc", "sys"):
        subprocess.run(["mount", "--rbind", "/" + folder, ROOT / folder], check=True)


def plan_image(sample: Path) -> Plan:
    unpack(sample, work := Path("/var/tmp/image"))
    image, layers = read_image(work)
    if image.get("architecture", "amd64") != "amd64":
        raise ValueError(f"the image is for {image['architecture']}, not amd64")
    for layer in layers:
        unpack(layer, ROOT, whiteouts=True)
    shutil.rmtree(work)
    furnish()
    config = image.get("config") or {}
    plan = Plan()
    if not (command := [*(config.get("Entrypoint") or []), *(config.get("Cmd") or [])]):
        plan.leave_out("the image", "it has no entry point")
        return plan
    enter = ["python3", "-IS", str(DRIVERS / "enter.py"), str(ROOT)]
    argv = [*enter, config.get("User") or "0", config.get("WorkingDir") or "/", *command]
    plan.phases.append(Phase("run", argv, "/", config.get("Env") or []))
    return plan
