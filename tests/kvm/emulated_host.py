"""A host with working KVM, emulated by QEMU. It shows correctness, and nothing about speed."""

import os
import re
import shutil
import subprocess
import sys
import time
import tomllib
from contextlib import suppress
from pathlib import Path

from tests.support import BUILD, CACHE, ROOT

HERE = Path(__file__).parent
LIBRARIES = Path("/usr/lib/x86_64-linux-gnu")
BASE_RELEASE = re.compile(r"6\.12\..*-cloud-amd64")


def link(source, target):
    if not os.path.lexists(target):
        Path(target).parent.mkdir(parents=True, exist_ok=True)
        try:
            os.link(os.path.realpath(source), target)
        except OSError:
            subprocess.run(["cp", "--sparse=always", source, target], check=True)


def link_tree(source, target):
    skipped = shutil.ignore_patterns("__pycache__", "mypy*", "*.tar")
    shutil.copytree(
        source,
        target,
        ignore=skipped,
        copy_function=link,
        dirs_exist_ok=True,
        ignore_dangling_symlinks=True,
    )


def newest_part(kind):
    """Of `base`. The cache may also hold other templates' kernels."""
    parts = list((CACHE / "parts").glob(f"{kind}-*/"))
    if kind == "kernel":
        parts = [part for part in parts if BASE_RELEASE.fullmatch((part / "release").read_text())]
    return max(parts, key=os.path.getmtime)


def stage(folder, firecracker, more_programs):
    """Lays out what the base template's disk lacks for running our tests."""
    programs = list(BUILD.glob("libexec/*"))
    for name in ("qemu-system-x86_64", "qemu-img", *more_programs):
        programs.append(shutil.which(name))
        link(programs[-1], folder / "usr/bin" / Path(name).name)
    for library in LIBRARIES.glob("libnats.so.*"):  # A cluster loads it; `base` has libcurl.
        programs.append(library)
        link(library, folder / library.relative_to("/"))
    for name in ("blastcell", "engine/engine_tests", "engine/jail_probe"):
        programs.append(BUILD / name)
        link(BUILD / name, folder / "repo/build" / name)
    if firecracker:
        programs.append(firecracker)
        link(firecracker, folder / "firecracker")
    needs = subprocess.run(["ldd", *programs], capture_output=True, text=True, check=False).stdout
    for library in re.findall(r"=> (?:/usr)?(/lib/\S+)", needs):
        link(f"/usr{library}", folder / f"usr{library}")
    for name in ("/usr/share/qemu", "/usr/share/seabios"):
        link_tree(name, folder / name[1:])
    for name in ("tests", "sdk", "schemas", "examples"):
        link_tree(ROOT / name, folder / "repo" / name)
    link(ROOT / "pytest.ini", folder / "repo/pytest.ini")
    link_tree(BUILD / "libexec", folder / "repo/build/libexec")
    for kind in ("kernel", "root"):
        link_tree(newest_part(kind), folder / "cache/parts" / newest_part(kind).name)
    wanted = tomllib.loads((ROOT / "guest/templates/persona.toml").read_text())["packages"]
    for part in (CACHE / "parts").glob("packages-*/"):
        if all(any(part.glob(f"{name}_*")) for name in wanted):
            link_tree(part, folder / "cache/parts" / part.name)
    packages = next(Path(path) for path in sys.path if path.endswith("site-packages"))
    for name in (
        "pytest",
        "_pytest",
        "pluggy",
        "iniconfig",
        "packaging",
        "pygments",
        "jsonschema",
        "jsonschema_specifications",
        "referencing",
        "rpds",
        "attr",
        "attrs",
    ):
        for part in (packages / name, *packages.glob(f"{name}-*.dist-info")):
            link_tree(part, folder / "python" / part.name)
    for name in ("py.py", "typing_extensions.py"):
        link(packages / name, folder / "python" / name)


def run_awake(command):
    """While it runs a guest, the emulated processor now and then loses its timer's interrupt. It
    would then sleep for good, so a third serial port interrupts it every second."""
    tied = ["setpriv", "--pdeathsig", "KILL", *command, "-serial", "stdio"]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(tied, 0, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet) as qemu:
        try:
            while qemu.poll() is None:
                with suppress(BrokenPipeError):
                    qemu.stdin.write(b"\n")
                time.sleep(1)
        finally:
            qemu.kill()
    assert qemu.returncode == 0


def run(folder, script, firecracker, user="user", more_programs=()):
    """Runs a shell script there, and returns what it wrote to /dev/ttyS1."""
    payload, initrd = folder / "payload", folder / "initrd"
    stage(payload, firecracker, more_programs)
    (payload / "user").write_text(user)
    (payload / "script").write_text(script)
    subprocess.run(
        ["mke2fs", "-q", "-t", "ext4", "-d", payload, folder / "payload.ext4", "4G"], check=True
    )
    kernel = newest_part("kernel")
    link("/bin/busybox", initrd / "busybox")
    link(HERE / "init.sh", initrd / "init")
    link(next(kernel.glob("boot/*virtio_blk.ko")), initrd / "virtio_blk.ko")
    subprocess.run(
        "ls | cpio --quiet -o -H newc >../initrd.cpio", shell=True, cwd=initrd, check=True
    )
    with (folder / "state.ext4").open("wb") as state:
        state.truncate(16 << 30)
    subprocess.run(["mke2fs", "-q", "-t", "ext4", folder / "state.ext4"], check=True)

    command = ["qemu-system-x86_64", "-nodefaults", "-display", "none", "-no-reboot", "-m", "4096"]
    command += ["-accel", "tcg", "-M", "q35", "-cpu", "EPYC,+svm,+npt"]
    command += ["-kernel", kernel / "vmlinux", "-initrd", folder / "initrd.cpio"]
    command += ["-append", "console=ttyS0 quiet panic=-1 mitigations=off tsc=reliable"]
    for disk in (newest_part("root") / "root.ext4", folder / "payload.ext4", folder / "state.ext4"):
        command += ["-drive", f"if=virtio,format=raw,snapshot=on,file={disk}"]
    command += ["-serial", f"file:{folder}/console.log", "-serial", f"file:{folder}/result"]
    run_awake(command)
    for disk in folder.glob("*.ext4"):
        disk.unlink()
    print((folder / "console.log").read_text(errors="replace"))
    return (folder / "result").read_text(errors="replace")
