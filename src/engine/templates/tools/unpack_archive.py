#!/usr/bin/python3
"""unpack_archive.py ARCHIVE image|rootfs TARGET ENV_FILE

Runs as root in a guest. Unpacks a root tarball, or an OCI or `docker save` archive, into the
folder TARGET, or in place of the running system if that is "/". Writes the image's environment to
ENV_FILE, separated by NULs, and deletes the folder that ARCHIVE is in.

An image that becomes the root gets these scripts in /.image:
  prepare   fills /run, which a tmpfs hides, with what the image has there
  enter     runs its arguments as the image's user, in its working folder
  start     runs its entry point. If it exposes no port, the end of that is no failure
  ready     succeeds once one of its ports is open, or at once if it exposes none
"""

import bz2  # noqa: F401  # tarfile imports these three late, when they are out of reach.
import gzip  # noqa: F401
import json
import lzma
import os
import shlex
import shutil
import subprocess
import sys
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

MOUNTS = ("dev", "proc", "run", "sys")
ZSTD = b"\x28\xb5\x2f\xfd"
AUTHORITY = Path("/usr/local/share/ca-certificates/local.crt")
BUNDLES = ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt")


@contextmanager
def inside(root: Path) -> Iterator[int]:
    """Makes `root` the root, so that absolute links resolve in it. Yields the real root."""
    outside = os.open("/", os.O_RDONLY)
    os.chroot(root)
    os.chdir("/")
    try:
        yield outside
    finally:
        os.fchdir(outside)
        os.chroot(".")
        os.close(outside)


def is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def remove(path: Path) -> None:
    if is_folder(path):
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def hide_lower(folder: Path, written: set[Path]) -> None:
    """An opaque whiteout: only what the present layer wrote stays."""
    for child in list(folder.iterdir()):
        if child not in written:
            remove(child)
        elif is_folder(child):
            hide_lower(child, written)


def apply(layer: tarfile.TarFile, whiteouts: bool) -> None:
    written: set[Path] = set()
    for member in layer:
        path = Path(os.path.normpath("/" + member.name.lstrip("/")))
        if whiteouts and path.name == ".wh..wh..opq":
            if path.parent.is_dir():
                hide_lower(path.parent, written)
        elif whiteouts and path.name.startswith(".wh."):
            remove(path.with_name(path.name[4:]))
        elif path.name:
            if not (member.isdir() and is_folder(path)):
                remove(path)
            member.name = str(path)[1:]
            layer.extract(member, "/", numeric_owner=True)
            written.add(path)
            written.update(path.parents)
            for key, value in member.pax_headers.items():
                if key == "SCHILY.xattr.security.capability":
                    os.setxattr(path, "security.capability", os.fsencode(value))


def unpack(archive: Path, root: Path, whiteouts: bool = False) -> None:
    with archive.open("rb") as file:
        packed = file.read(4) == ZSTD
    if packed:
        plain = archive.with_name(archive.name + ".plain")
        subprocess.run(["zstd", "-qdf", archive, "-o", plain], check=True)
        archive = plain
    root.mkdir(parents=True, exist_ok=True)
    with tarfile.open(archive) as layer, inside(root):
        apply(layer, whiteouts)
    if packed:
        archive.unlink()


def load(path: Path) -> Any:
    return json.loads(path.read_bytes())


def read_image(folder: Path) -> tuple[Any, list[Path]]:
    """The configuration and the layers, lowest first."""
    if (folder / "manifest.json").exists():
        images = load(folder / "manifest.json")
        if len(images) != 1:
            sys.exit(f"the archive holds {len(images)} images; save just one")
        return load(folder / images[0]["Config"]), [folder / name for name in images[0]["Layers"]]
    if not (folder / "index.json").exists():
        sys.exit("it has no manifest.json or index.json; a plain root tarball goes in `rootfs`")

    def blob(descriptor: Any) -> Path:
        return folder / "blobs" / str(descriptor["digest"]).replace(":", "/")

    manifest = load(folder / "index.json")
    for _ in range(8):
        if "manifests" not in manifest:
            break
        fitting = [
            entry
            for entry in manifest["manifests"]
            if entry.get("platform", {}).get("architecture", "amd64") == "amd64"
        ]
        if len(fitting) != 1:
            sys.exit(f"the archive holds {len(fitting)} images for amd64; save just one")
        manifest = load(blob(fitting[0]))
    return load(blob(manifest["config"])), [blob(layer) for layer in manifest["layers"]]


def add_account(file: str, line: bytes) -> None:
    lines = Path(file).read_bytes().splitlines() if os.path.exists(file) else []
    if all(old.split(b":")[0] != line.split(b":")[0] for old in lines):
        Path(file).write_bytes(b"\n".join([*lines, line, b""]))


def settle(root: Path) -> None:
    """Gives a root what every template has: accounts, resolver, trust and kernel modules."""
    authority = AUTHORITY.read_bytes()
    network = {
        name: Path("/etc", name).read_bytes() for name in ("resolv.conf", "hosts", "hostname")
    }
    with inside(root) as outside:
        for folder in ("etc/ssl/certs", "home/user", "root", "tmp", "var/tmp", "lib"):
            if not os.path.lexists(folder):
                os.makedirs(folder)
        os.chmod("/tmp", 0o1777)
        os.chown("/home/user", 1000, 1000)
        add_account("/etc/passwd", b"root:x:0:0::/root:/bin/sh")
        add_account("/etc/passwd", b"user:x:1000:1000::/home/user:/bin/sh")
        add_account("/etc/group", b"root:x:0:")
        add_account("/etc/group", b"user:x:1000:")
        for name, content in network.items():
            remove(Path("/etc", name))
            Path("/etc", name).write_bytes(content)
        for bundle in BUNDLES:
            if os.path.isdir(os.path.dirname(bundle)):
                with open(bundle, "ab") as file:
                    file.write(b"\n" + authority)
        remove(Path("/lib/modules"))
        os.rename("usr/lib/modules", "/lib/modules", src_dir_fd=outside)


def account_of(root: Path, user: str) -> tuple[str, str, str]:
    """The user's number, its group's, and those of its other groups."""
    with inside(root):
        users, groups = (
            [line.split(":") for line in os.fsdecode(Path(file).read_bytes()).splitlines()]
            for file in ("/etc/passwd", "/etc/group")
        )
    name, _, group = (user or "0").partition(":")
    entry = next((row for row in users if name in row[:3:2]), [name, "", name, "0"])
    gid = next((row[2] for row in groups if row[0] == group), group) if group else entry[3]
    if not (entry[2] + gid).isdigit():
        sys.exit(f"the image has no account for its USER {user}")
    others = (row[2] for row in groups if row[3:] and entry[0] in row[3].split(","))
    return entry[2], gid, "" if group else ",".join(others)


def add_scripts(root: Path, config: Any, run_as: Path) -> None:
    folder = root / ".image"
    remove(folder)
    folder.mkdir()
    shutil.move(run_as, folder)
    if is_folder(root / "run"):
        (root / "run").rename(folder / "run")
    account = account_of(root, config.get("User") or "")
    enter = shlex.join(["/.image/run-as", *account, config.get("WorkingDir") or "/"])
    command = [*(config.get("Entrypoint") or []), *(config.get("Cmd") or [])] or ["true"]
    ports = [int(port.split("/")[0].split("-")[0]) for port in config.get("ExposedPorts") or {}]
    scripts = {
        "prepare": "[ ! -e /run/.image ] || exit 0\n: >/run/.image\n"
        "echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start\n"
        "[ ! -d /.image/run ] || cp -a /.image/run/. /run/",
        "enter": f'/.image/prepare\nexec {enter} "$@"',
        "start": shlex.join(["/.image/enter", *command]) + ("" if ports else " || :"),
        "ready": "exit 0",
    }
    if ports:
        # The state 0A is a TCP listener, and 07 a UDP socket.
        wanted = "|".join(f"*:{port:04X}0[A7]" for port in ports)
        scripts["ready"] = (
            "for table in /proc/net/tcp* /proc/net/udp*; do\n"
            f"  while read -r _ at _ state _; do case $at$state in {wanted}) exit 0;; esac\n"
            "  done <$table\ndone\necho none of its exposed ports is open; exit 1"
        )
    for name, text in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\n{text}\n")
        (folder / name).chmod(0o755)


def take_over(root: Path, work: Path) -> None:
    """Swaps the running system's files for those of `root`. Only the static agent needs none."""
    old = work / "old"
    old.mkdir()
    for name in os.listdir("/"):
        if name not in (*MOUNTS, "lost+found", work.name):
            os.rename("/" + name, old / name)
    for name in os.listdir(root):
        if not os.path.lexists("/" + name):
            os.rename(root / name, "/" + name)


def main() -> None:
    archive, kind, target, env_file = Path(sys.argv[1]), *sys.argv[2:]
    work = archive.parent
    root = work / "root" if target == "/" else Path(target)
    env: list[str] = []
    if kind == "image":
        unpack(archive, work / "image")
        archive.unlink()
        config, layers = read_image(work / "image")
        if config.get("architecture", "amd64") != "amd64":
            sys.exit(f"the image is for {config['architecture']}, not amd64")
        env = (config.get("config") or {}).get("Env") or []
        for number, layer in enumerate(layers, 1):
            print(f"layer {number} of {len(layers)}", flush=True)
            unpack(layer, root, whiteouts=True)
    else:
        unpack(archive, root)
        if (root / "manifest.json").exists() or (root / "oci-layout").exists():
            sys.exit("it is a container image, which goes in `image`")
    if not root.is_dir() or not os.listdir(root):
        sys.exit("the archive holds no files")
    Path(env_file).write_text("\0".join(env))
    if target == "/":
        settle(root)
        if kind == "image":
            add_scripts(root, config.get("config") or {}, work / "run-as")
        take_over(root, work)
    shutil.rmtree(work)


if __name__ == "__main__":
    try:
        main()
    except (tarfile.TarError, EOFError, zlib.error, lzma.LZMAError, subprocess.SubprocessError):
        sys.exit("it is not a whole tar archive (plain, gzip, bzip2, xz or zstd)")
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        sys.exit(f"the image's manifest is malformed: {error!r}")
    except OSError as error:
        sys.exit(f"{error}" + ("; raise `disk`" if error.errno == 28 else ""))
