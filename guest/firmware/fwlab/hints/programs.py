"""What to start, and what has to be executable for that."""

import re
import stat

from ..elf import MAGIC
from ..tree import Tree

INITS = ("/init", "/sbin/preinit", "/sbin/init", "/bin/init", "/etc/init", "/linuxrc", "/sbin/rc")
BOOT_SCRIPTS = ("/etc/init.d/rcS", "/etc/rc.d/rcS", "/etc/rcS", "/etc_ro/rcS")
WEB_SERVERS = (
    "uhttpd",
    "httpd",
    "mini_httpd",
    "thttpd",
    "lighttpd",
    "boa",
    "goahead",
    "webs",
    "nginx",
    "alphapd",
    "appweb",
    "mathopd",
    "mongoose",
    "shttpd",
)
PROGRAM_FOLDERS = ("/usr/sbin", "/usr/bin", "/sbin", "/bin", "/usr/local/sbin", "/usr/local/bin")
INITTAB_COMMAND = re.compile(r"^[^#:\n]*:[^:\n]*:(?:sysinit|wait|once):-?(/\S+)", re.MULTILINE)


def _is_program(tree: Tree, path: str) -> bool:
    entry = tree.find(path)
    if entry is None or not stat.S_ISREG(entry.mode):
        return False
    return bool(entry.mode & 0o111) or entry.data.startswith((MAGIC, b"#!"))


def inits(tree: Tree, from_kernel: list[str]) -> list[str]:
    """The programs to try as process 1, best first. Links to one program count once."""
    # OpenWrt patches its kernels to start /etc/preinit, whatever their command line says.
    found: dict[tuple[str, str], str] = {}
    for path in (*from_kernel, "/etc/preinit", *INITS, *BOOT_SCRIPTS):
        if _is_program(tree, path):
            name = path.rpartition("/")[2].replace("linuxrc", "init")
            found.setdefault((tree.real_path(path), name), path)
    return list(found.values())


def web_server(tree: Tree) -> str:
    paths = (f"{folder}/{name}" for name in WEB_SERVERS for folder in PROGRAM_FOLDERS)
    return next((path for path in paths if _is_program(tree, path)), "")


def lost_executables(tree: Tree) -> list[str]:
    """None, unless one that every boot runs has lost its mode, as in a copy from git or a zip."""
    tables = tree.text("/etc/inittab") + tree.text("/etc_ro/inittab")
    needed = {tree.real_path(p) for p in ("/bin/sh", *INITS, *INITTAB_COMMAND.findall(tables))}
    plain = {path: entry for path, entry in tree.files() if not entry.mode & 0o111}
    if not any(plain[path].data.startswith((MAGIC, b"#!")) for path in needed & plain.keys()):
        return []
    return [
        path
        for path, entry in plain.items()
        if entry.data.startswith((MAGIC, b"#!"))
        or path.endswith(".sh")
        or path.rpartition("/")[0] in PROGRAM_FOLDERS
    ]
