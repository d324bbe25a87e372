"""Software and its versions, from package databases and from the programs themselves."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..tree import Tree

DATABASES = {
    "/usr/lib/opkg/status": "opkg",
    "/var/lib/opkg/status": "opkg",
    "/usr/lib/ipkg/status": "opkg",
    "/var/lib/dpkg/status": "deb",
    "/lib/apk/db/installed": "apk",
}
NAME = re.compile(r"^(?:Package: |P:)(\S+)", re.MULTILINE)
VERSION = re.compile(r"^(?:Version: |V:)(\S+)", re.MULTILINE)
# By component: which files to look in, and the banner.
BANNERS = {
    "busybox": ("busybox", rb"BusyBox v(\d[\d.]+)"),
    "dropbear": ("dropbear", rb"(?:dropbear_|\0)(20\d\d\.\d\d|0\.[45]\d(?:\.\d)?)\0"),
    "openssh": ("ssh", rb"OpenSSH_(\d+\.\d+(?:p\d)?)"),
    "openssl": ("libcrypto", rb"OpenSSL (\d\.\d+\.\d+[a-z]{0,2})"),
    "mbedtls": ("libmbed", rb"[Mm]bed TLS (\d+\.\d+\.\d+)"),
    "dnsmasq": ("dnsmasq", rb"dnsmasq-(\d\.\d+)"),
    "lighttpd": ("lighttpd", rb"lighttpd/(\d[\d.]+)"),
    "nginx": ("nginx", rb"nginx/(\d[\d.]+)"),
    "boa": ("boa", rb"Boa/(\d[\w.]+)"),
    "mini_httpd": ("httpd", rb"mini_httpd/(\d[\d.]+)"),
    "thttpd": ("httpd", rb"thttpd/(\d[\w.]+)"),
    "miniupnpd": ("upnp", rb"MiniUPnPd/(\d[\d.]+)"),
    "hostapd": ("hostapd", rb"hostapd v(\d[\d.]+)"),
    "wpa_supplicant": ("wpa", rb"wpa_supplicant v(\d[\d.]+)"),
    "curl": ("curl", rb"libcurl/(\d[\d.]+)"),
    "zlib": ("libz.", rb"flate (\d\.\d[\d.]*) Copyright"),
    "lua": ("lua", rb"Lua (\d\.\d\.\d)"),
    "glibc": ("libc", rb"GNU C Library [^\n]{0,80}version (\d\.\d+)"),
}
UCLIBC = re.compile(r"/libuClibc-(\d[\d.]*\d)\.so$")
MODULES = re.compile(r"/lib/modules/(\d+\.\d+[^/]*)")


@dataclass(frozen=True)
class Component:
    name: str
    version: str
    source: str  # "opkg", "deb", "apk", or "binary" for a banner or a file's name.
    path: str


def _packages(tree: Tree) -> Iterator[Component]:
    for path, source in DATABASES.items():
        for record in tree.text(path).split("\n\n"):
            name, version = NAME.search(record), VERSION.search(record)
            if name and version and "not-installed" not in record:
                yield Component(name[1], version[1], source, path)


def _binaries(tree: Tree, kernel_version: str) -> Iterator[Component]:
    if kernel_version:
        yield Component("linux", kernel_version, "binary", "")
    for path in sorted(tree.entries):
        if match := MODULES.fullmatch(path):
            yield Component("linux", match[1], "binary", path)
    for path, entry in tree.files():
        if not entry.data.startswith(b"\x7fELF"):
            continue
        if match := UCLIBC.search(path):
            yield Component("uclibc", match[1], "binary", path)
        file_name = path.rpartition("/")[2]
        for name, (hint, pattern) in BANNERS.items():
            if hint in file_name and (banner := re.search(pattern, entry.data)):
                yield Component(name, banner[1].decode(), "binary", path)


def components(tree: Tree, kernel_version: str) -> list[Component]:
    """A banner counts only for what no package of that name accounts for."""
    found = {(package.name, package.version): package for package in _packages(tree)}
    packaged = {name for name, _ in found}
    for component in _binaries(tree, kernel_version):
        if component.name not in packaged:
            found.setdefault((component.name, component.version), component)
    return [found[key] for key in sorted(found)]
