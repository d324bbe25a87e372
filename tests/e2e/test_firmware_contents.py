"""What the unpacker makes of an image's files. No guest is needed."""

import gzip
import struct
import subprocess
import tarfile
from functools import reduce
from operator import xor

import pytest

from tests.firmware import images
from tests.firmware.images import FILES, LINKS, NOISE, compiled
from tests.firmware.unpacked import Unpacked

ELF = FILES["bin/busybox"][:20]


def openssl(arguments, folder):
    command = ["openssl", *arguments.split()]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout


def roles(unpacked):
    return [(one["role"], one["regular_files"]) for one in unpacked.result["filesystems"]]


def versions(unpacked):
    return {(one["name"], one["version"]) for one in unpacked.result["components"]}


def test_an_application_is_exported_and_not_taken_for_the_root(tmp_path):
    app = {f"lib/{n}": b"" for n in range(30)} | {"bin/lighttpd": ELF + b"lighttpd/1.4.20"}
    unpacked = Unpacked(images.tar(app) + images.tar(FILES, LINKS), tmp_path)
    assert roles(unpacked) == [("data", 31), ("root", 4)]
    assert versions(unpacked) == {("busybox", "1.2.3"), ("lighttpd", "1.4.20")}
    with tarfile.open(tmp_path / "filesystem-0.tar") as archive:
        assert "bin/lighttpd" in archive.getnames()


def test_a_second_bank_is_named_and_can_be_chosen(tmp_path):
    newer = FILES | {"bin/busybox": FILES["bin/busybox"].replace(b"1.2.3", b"1.3.0")}
    image = images.tar(FILES, LINKS) + images.tar(newer, LINKS)
    unpacked = Unpacked(image, tmp_path)
    assert roles(unpacked) == [("root", 4), ("other_root", 4)]
    assert ("several_roots", "") in unpacked.findings
    assert versions(unpacked) == {("busybox", "1.2.3"), ("busybox", "1.3.0")}
    assert roles(Unpacked(image, tmp_path, root=1)) == [("other_root", 4), ("root", 4)]
    assert "no filesystem 2" in Unpacked(image, tmp_path, root=2).problems[0]


def test_the_processor_is_that_of_init_and_not_of_a_coprocessor(tmp_path):
    arm = b"\x7fELF\1\1\1" + bytes(11) + b"\x28\0"
    image = images.tar(FILES | {f"lib/firmware/{n}": arm for n in range(3)})
    assert Unpacked(image, tmp_path).result["rootfs"]["arch"] == "mips"


def test_a_root_is_found_beside_other_files(tmp_path):
    files, links = ({f"x/fs-root/{k}": v for k, v in each.items()} for each in (FILES, LINKS))
    unpacked = Unpacked(images.tar(files | {"x/40.7z": b"?"}, links), tmp_path)
    unpacked.assert_whole()
    assert roles(unpacked) == [("root", 4), ("wrapper", 1)]


def esp32():
    segment = (b"\x32\x54\xcd\xab".ljust(112, b"\0") + b"v4.4.1").ljust(256, b"\0") + b"/esp-idf/"
    image = b"\xe9\1".ljust(24, b"\0") + struct.pack("<II", 0x3F400020, len(segment)) + segment
    return image.ljust(len(image) | 15, b"\0") + bytes([reduce(xor, segment, 0xEF)])


@pytest.mark.parametrize(
    ("image", "system", "components"),
    [
        (gzip.compress(b"\0VxWorks5.5.1\0" + NOISE), "VxWorks", {("vxworks", "5.5.1")}),
        (gzip.compress(b"\0cyg_net_init\0" + NOISE), "eCos", set()),
        (esp32(), "ESP32", {("esp-idf", "4.4.1")}),
        (gzip.compress(NOISE), None, set()),
    ],
    ids=["vxworks", "ecos", "esp32", "unknown"],
)
def test_another_system_is_named_and_its_parts_are_kept(image, system, components, tmp_path):
    unpacked = Unpacked(image, tmp_path)
    assert (unpacked.result.get("system"), versions(unpacked)) == (system, components)
    assert len(unpacked.problems) == 1
    with tarfile.open(tmp_path / "parts.tar") as archive:
        [part] = archive
        assert archive.extractfile(part).read().endswith((NOISE, b"/esp-idf/"))


def test_static_findings(tmp_path):
    certificate = openssl(
        "req -x509 -newkey rsa:1024 -nodes -keyout key -subj /CN=router.example", tmp_path
    )
    files = FILES | {
        "etc/passwd": b"root:x:0:0::/:/bin/sh\r\nnobody:*:9:9::/:/bin/false\r\n",
        "etc/shadow": b"root:%s:0\nsupport:%s:0\nlocked:!:0\n"
        % (
            openssl("passwd -1 admin", tmp_path).strip(),
            openssl("passwd -1 Zq8-unusual", tmp_path).strip(),
        ),
        "etc/server.der": openssl("pkey -in key -outform DER", tmp_path),
        "etc/server.crt": certificate,
        "bin/httpd": b"\x7fELF" + (tmp_path / "key").read_bytes(),
        "lib/libtls.so": b"-----BEGIN PRIVATE KEY-----\0-----END PRIVATE KEY-----",
        "root/.ssh/authorized_keys": b"ssh-ed25519 AAAAC3 vendor\n",
        "etc/init.d/rcS": b"#!/bin/sh\n/usr/sbin/telnetd -l /bin/sh\n# httpd\n",
        "etc/nvram.default": b"lan_ipaddr=192.0.2.1\r\n",
        "usr/lib/opkg/status": b"Package: dnsmasq\nVersion: 2.80-1\n\n",
    }
    unpacked = Unpacked(images.tar(files), tmp_path)
    assert unpacked.findings == {
        ("default_password", "/etc/shadow"),
        ("built_in_password", "/etc/shadow"),
        ("private_key", "/etc/server.der"),
        ("private_key", "/bin/httpd"),
        ("certificate", "/etc/server.crt"),
        ("authorized_key", "/root/.ssh/authorized_keys"),
        ("telnet", "/etc/init.d/rcS"),
    }
    result = unpacked.result
    assert [service["name"] for service in result["startup"]] == ["telnetd"]
    versions = {component["name"]: component["version"] for component in result["components"]}
    assert versions == {"busybox": "1.2.3", "dnsmasq": "2.80-1"}
    assert result["hints"]["nvram"] == ["lan_ipaddr=192.0.2.1"]


def test_logins_are_found_wherever_they_are_set(tmp_path):
    table = (
        "struct { const char *key, *value; long more; } router_defaults[] = "
        '{{"http_username", "boss"}, {"http_passwd", "hunter2"}, {"wan_passwd", ""}, {0}};'
        "char* nvram_get(char* key) { return key; }"
    )
    files = FILES | {
        "etc/passwd": b"root:%s:0:0::/:/bin/sh\n"
        % openssl("passwd -1 sohoadmin", tmp_path).strip(),
        "lib/libshared.so": compiled(tmp_path, table, "-shared", "-fPIC"),
        "etc/sign": b"board_7\n",
        "etc/late/debug.sh": b"#!/bin/sh\nsign=`cat /etc/sign`\n  telnetd -u support:$sign &\n",
        "etc/late/stop.sh": b"#!/bin/sh\nkillall telnetd\necho telnetd # telnetd &\n",
        "etc/defaults.xml": b"<name>admin</name>\n<password></password>",
    }
    result = Unpacked(images.tar(files), tmp_path).result
    assert {(f["id"], f["path"], f["detail"]) for f in result["findings"]} == {
        ("default_password", "/etc/passwd", "It is 'sohoadmin'."),
        ("default_web_password", "/lib/libshared.so", "It is 'hunter2'."),
        ("telnet_login", "/etc/late/debug.sh", "It is support:board_7"),
        ("empty_web_password", "/etc/defaults.xml", ""),
    }
    assert result["hints"]["nvram_library"] == "/lib/libshared.so"
    assert result["hints"]["nvram"] == ["http_username=boss", "http_passwd=hunter2", "wan_passwd="]


def test_what_the_device_never_uses_is_no_finding(tmp_path):
    certificate = openssl("req -x509 -newkey rsa:1024 -nodes -keyout key -subj /CN=ca", tmp_path)
    files = FILES | {
        "etc/passwd": b"root:!:0:0::/:/bin/sh\n",
        "etc/passwd-": b"root::0:0::/:/bin/sh\n",
        "etc/shadow": b"root::0\n",
        "etc/shadow.sample": b"guest::0\n",
        "etc/unused.sh": b"cp /etc/shadow.sample /var/shadow",
        "lib/libmbedx509.so.0": ELF + (tmp_path / "key").read_bytes() + certificate,
        "etc/roots.pem": certificate * 9,
    }
    assert Unpacked(images.tar(files), tmp_path).findings == {("trust_store", "/")}


def test_components_have_their_cpe_and_purl(tmp_path):
    files = FILES | {
        "sbin/pppd": ELF + b"\0" + b"2.4.7\0",
        "sbin/radvd": ELF + b"\0" + b"1.8\0" + b"2.0\0",  # Either could be its version.
        "sbin/dnsmasq": ELF + b"dnsmasq-2.80",
        "usr/lib/opkg/status": b"Package: dnsmasq-full\nVersion: 2.80-1+x\n\n",
    }
    image = b"U-Boot 2018.05-g1 (Jan 1)\0" + images.tar(files)
    found = Unpacked(image, tmp_path).result["components"]
    assert [(one["purl"], one["cpes"][0].rstrip(":*"), one["files"]) for one in found] == [
        ("pkg:generic/busybox@1.2.3", "cpe:2.3:a:busybox:busybox:1.2.3", ["/bin/busybox"]),
        (
            "pkg:opkg/openwrt/dnsmasq-full@2.80-1%2Bx",
            "cpe:2.3:a:thekelleys:dnsmasq:2.80",
            ["/sbin/dnsmasq"],
        ),
        (
            "pkg:generic/pppd@2.4.7",
            "cpe:2.3:a:point-to-point_protocol_project:point-to-point_protocol:2.4.7",
            ["/sbin/pppd"],
        ),
        ("pkg:generic/u-boot@2018.05", "cpe:2.3:a:denx:u-boot:2018.05", []),
    ]


def test_hardening(tmp_path):
    source = "int main() {}"
    files = FILES | {
        "bin/hard": compiled(tmp_path, source, "-pie", "-fstack-protector-all", "-Wl,-z,now"),
        "bin/soft": compiled(tmp_path, source, "-no-pie", "-Wl,-z,execstack,-z,norelro"),
        "bin/static": compiled(tmp_path, source, "-static"),
        "lib/library.so": compiled(tmp_path, source, "-shared"),
    }
    rows = Unpacked(images.tar(files), tmp_path).result["hardening"]
    assert {r["path"]: (r["nx"], r["pie"], r["relro"], r["canary"]) for r in rows} == {
        "/bin/hard": (True, True, "full", True),
        "/bin/soft": (False, False, "none", False),
        "/bin/static": (True, False, "partial", None),
    }
