"""What the device starts at boot."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..tree import Tree

ORDERED_SCRIPT = re.compile(r"/etc/(?:rc\.d|init\.d|rc[2-5S]\.d|rc\.d/rc[2-5S]\.d)/S\d+([^/]+)")
SYSTEMD_UNIT = re.compile(r"/(?:etc|lib|usr/lib)/systemd/system/[^/]+\.wants/([^/]+)\.service")
BOOT_SCRIPTS = (
    "/etc/init.d/rcS",
    "/etc/rc.d/rcS",
    "/etc/rcS",
    "/etc/rc.local",
    "/etc/rc",
    "/etc_ro/rcS",
    "/etc_ro/init.d/rcS",
)
DAEMON = re.compile(
    r"^[ \t]*(?:/\S*/)?"
    r"(\w*(?:httpd|telnetd|ftpd|upnpd|snmpd|sshd|inetd)|dropbear|boa|goahead|dnsmasq)\b.*",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Service:
    name: str
    source: str  # The file that starts it.
    command: str


def _lines(tree: Tree, path: str) -> list[str]:
    lines = (line.strip() for line in tree.text(path).splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def services(tree: Tree) -> Iterator[Service]:
    table = "/etc/inittab" if tree.find("/etc/inittab") else "/etc_ro/inittab"
    for line in _lines(tree, table):
        if command := "".join(line.split(":", 3)[3:]).strip().lstrip("-"):
            yield Service(command.split()[0].rpartition("/")[2], table, command)
    for line in _lines(tree, "/etc/inetd.conf"):
        if len(fields := line.split()) >= 6:
            yield Service(fields[0], "/etc/inetd.conf", " ".join(fields[5:]))
    for path in sorted(tree.entries):
        if match := ORDERED_SCRIPT.fullmatch(path) or SYSTEMD_UNIT.fullmatch(path):
            yield Service(match[1], path, "")
    for path in BOOT_SCRIPTS:
        for match in DAEMON.finditer(tree.text(path)):
            yield Service(match[1], path, match[0].strip())
