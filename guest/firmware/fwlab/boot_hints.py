"""What a tree says about how to boot it."""

import re
import stat

from .tree import Tree

INITS = ("/init", "/sbin/preinit", "/sbin/init", "/bin/init", "/etc/init", "/linuxrc", "/sbin/rc")
BOOT_SCRIPTS = ("/etc/init.d/rcS", "/etc/rc.d/rcS", "/etc/rcS")
WEB_SERVERS = ("uhttpd", "httpd", "mini_httpd", "thttpd", "lighttpd", "boa", "goahead", "webs")
PROGRAM_FOLDERS = ("/usr/sbin", "/usr/bin", "/sbin", "/bin", "/usr/local/sbin", "/usr/local/bin")
NVRAM_FILE = re.compile(r"nvram[^/]*$|/defaults?\.(cfg|conf|dat)$|_default_vlan$", re.IGNORECASE)
NVRAM_SETTING = re.compile(r"([A-Za-z][\w.:-]{0,63})=([ -~]{0,1000})")
NVRAM_CALL = re.compile(rb"nvram_(get|safe_get|bufget|match)\0")
UCI_SECRET = re.compile(
    r"^\s*option\s+(ssid|key|password|serial)\s+['\"]?([^'\"\n]+)", re.MULTILINE
)


def _runnable(tree: Tree, path: str) -> bool:
    entry = tree.find(path)
    return entry is not None and stat.S_ISREG(entry.mode) and bool(entry.mode & 0o111)


def inits(tree: Tree, from_kernel: list[str]) -> list[str]:
    """The programs to try as process 1, best first."""
    # OpenWrt patches its kernels to start /etc/preinit, whatever their command line says.
    candidates = dict.fromkeys([*from_kernel, "/etc/preinit", *INITS, *BOOT_SCRIPTS])
    return [path for path in candidates if _runnable(tree, path)]


def web_server(tree: Tree) -> str:
    paths = (f"{folder}/{name}" for name in WEB_SERVERS for folder in PROGRAM_FOLDERS)
    return next((path for path in paths if _runnable(tree, path)), "")


def uses_nvram(tree: Tree) -> bool:
    programs = (entry.data for _, entry in tree.files() if entry.data.startswith(b"\x7fELF"))
    return any(NVRAM_CALL.search(program) for program in programs)


def nvram_defaults(tree: Tree) -> dict[str, str]:
    """From files that are named like defaults and consist mostly of NAME=VALUE."""
    settings: dict[str, str] = {}
    for path, entry in tree.files():
        if not NVRAM_FILE.search(path) or entry.data.startswith((b"\x7fELF", b"#!")):
            continue
        lines = re.findall(r"[^\0\r\n]+", entry.data.decode("utf-8-sig", errors="replace"))
        matches = [match for line in lines if (match := NVRAM_SETTING.fullmatch(line))]
        if 2 * len(matches) > len(lines):
            settings |= {match[1]: match[2] for match in matches}
    return settings


def configured_secrets(tree: Tree) -> list[str]:
    """WHAT=VALUE for the network names and passwords in OpenWrt's configuration."""
    paths = (path for path, _ in tree.files() if path.startswith("/etc/config/"))
    found = (match for path in paths for match in UCI_SECRET.finditer(tree.text(path)))
    return [f"{'secret key' if m[1] == 'key' else m[1]}={m[2]}" for m in found]
