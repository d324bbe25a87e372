"""Devices that need their hardware, made of this host's BusyBox."""

import shutil
import subprocess
import tomllib
import urllib.request
from pathlib import Path

import pytest

from tests.firmware import images

BUSYBOX = {"bin/busybox": Path(shutil.which("busybox")).read_bytes()}
APPLETS = dict.fromkeys(("sbin/init", "bin/sh", "usr/sbin/httpd"), "/bin/busybox")
KERNEL = b"Linux version 3.4.5 (toy)\0console=ttyS1 root=/dev/mtdblock2 model=X7 "
LAYOUT = b"mtdparts=nor:64k(kernel),64k(config),8m(rootfs),64k(app)\0"
# It saves its defaults and reboots once, and then stops at the first piece that it lacks.
BOOT = b"""#!/bin/sh
config=/dev/$(grep '"config"' /proc/mtd | cut -d: -f1)
if [ "$(dd if=$config bs=1 count=5 skip=16)" != saved ]; then
  printf saved | dd of=$config bs=1 seek=16 conv=notrunc
  reboot -f
fi
cat /proc/unimportant
ifconfig eth0 192.168.5.1
head -c1 /dev/gpio7 && ifconfig ra0 up && mount -t squashfs /dev/mtdblock3 /mnt || exit
echo "$model $(head -c7 $config)" >/mnt/board.txt
httpd -h /mnt
for port in 53 69 161 1900; do /sbin/echo-udp $port & done
cd /mnt && openssl s_server -accept 443 -WWW -cert /etc/server.pem -quiet </dev/zero &
"""
# Like a TFTP server, it answers on port 69 from another. It ignores SNMP.
ECHO = """
#include <arpa/inet.h>
#include <stdlib.h>
int main(int, char** argv) {
  const int port = atoi(argv[1]), in = socket(AF_INET, SOCK_DGRAM, 0);
  const int out = port == 69 ? socket(AF_INET, SOCK_DGRAM, 0) : in;
  struct sockaddr_in peer = {AF_INET, htons(port)};
  socklen_t size = sizeof peer;
  bind(in, (void*)&peer, size);
  for (char byte; recvfrom(in, &byte, 1, 0, (void*)&peer, &size) > 0;)
    if (port != 161) sendto(out, &byte, 1, 0, (void*)&peer, size);
}
"""
CASES = """
[[case]]
http = "/board.txt"
port = 443
expect = { body = "^X7 SN-4711" }
"""


def simple(folder, boot, **files):
    files = {f"sbin/{name}": content for name, content in files.items()}
    files |= BUSYBOX | {"etc/init.d/rcS": b"#!/bin/sh\n" + boot, "www/index.html": b"A router."}
    (folder / "image").write_bytes(images.tar(files, APPLETS))
    return folder / "image"


def interventions(report):
    return {one["id"]: one["detail"] for one in report["boot"]["interventions"]}


@pytest.fixture(scope="module")
def dump(tmp_path_factory):
    """A whole flash, whose root has lost its execute bits."""
    folder = tmp_path_factory.mktemp("dump")
    request = "req -x509 -newkey rsa:2048 -nodes -keyout - -subj /CN=router"
    files = BUSYBOX | images.with_libraries(shutil.which("openssl"))
    files["etc/server.pem"] = subprocess.check_output(["openssl", *request.split()])
    files |= {
        "etc/init.d/rcS": BOOT,
        "sbin/echo-udp": images.compiled(folder, ECHO, "-static"),
        "mnt/-": b"",
    }
    (folder / "root.tar").write_bytes(images.tar(files, APPLETS))
    script = (
        "mkdir root app; tar -xf root.tar -C root; find root -type f | xargs chmod -x;"
        "echo The app. >app/index.html; mksquashfs root root.fs; mksquashfs app app.fs"
    )
    subprocess.run(["sh", "-ec", script], cwd=folder, check=True, capture_output=True)
    parts = [(KERNEL + LAYOUT, 64 << 10), (b"SN-4711", 64 << 10)]
    parts += [
        ((folder / "root.fs").read_bytes(), 8 << 20),
        ((folder / "app.fs").read_bytes(), 64 << 10),
    ]
    (folder / "image").write_bytes(b"".join(part.ljust(size, b"\xff") for part, size in parts))
    return folder


@pytest.fixture(scope="module")
def repaired(dump, blastcell, check_schema):
    return check_schema(blastcell.json("firmware", "run", dump / "image", "--out", dump / "out"))


@pytest.fixture(scope="module")
def box(repaired, blastcell):
    box = blastcell.line("sandbox", "create", "--snapshot", repaired["snapshot"])
    yield box
    blastcell("sandbox", "rm", box)


def test_the_boot_is_repaired_with_no_more_than_it_needs(repaired, dump):
    assert (repaired["status"], repaired["boot"]["awaited"]["answers"]) == ("complete", True)
    assert interventions(repaired).keys() == {
        *("stand_in_kernel", "uplink", "missing_files", "execute_bits", "flash", "reboot"),
        *("mount", "shim_device", "shim_interface"),
    }
    shims = tomllib.loads((dump / "out/shims.toml").read_text())
    assert shims == {"devices": ["/dev/gpio7"], "interfaces": ["ra0"]}
    assert (dump / "out/page-80.txt").read_text().rstrip().endswith("The app.")


def test_its_shims_spare_the_search(repaired, dump, blastcell):
    report = blastcell.json("firmware", "run", dump / "image", "--shims", dump / "out/shims.toml")
    assert (report["status"], report["boot"]["tries"]) == ("complete", 1)


def test_tls_and_udp_are_probed(repaired):
    found = {s["port"]: (s["lan"], s.get("tls")) for s in repaired["services"]}
    assert found == {
        53: ("open", None),
        69: ("open", None),
        161: (None, None),
        1900: ("open", None),
        80: ("open", False),
        443: ("open", True),
    }
    exposures = {one["name"]: one.get("exposure") for one in repaired["components"]}
    assert exposures["busybox"] == exposures["openssl"] == "listening"


def test_cases_run_on_its_snapshot_over_https(repaired, blastcell, check_schema, tmp_path):
    (tmp_path / "cases.toml").write_text(CASES)
    words = ("firmware", "test", "--cases", tmp_path / "cases.toml", "--snapshot")
    report = check_schema(blastcell.json(*words, repaired["snapshot"]))
    assert [case["result"] for case in report["cases"]] == ["passed"], report["cases"]
    other = repaired["environment"]["generation"]
    assert "snapshot" in blastcell(*words, other, status=2).stderr


def test_commands_and_files_are_the_devices(box, blastcell, tmp_path):
    assert blastcell.line("sandbox", "exec", box, "--", "cat", "/mnt/board.txt") == "X7 SN-4711"
    blastcell("sandbox", "cp", f"{box}:/mnt/index.html", tmp_path / "copy")
    blastcell("sandbox", "cp", tmp_path / "copy", f"{box}:/mnt/again")
    assert blastcell.line("sandbox", "exec", box, "--", "cat", "/mnt/again") == "The app."


def test_a_port_that_opens_later_is_forwarded(box, blastcell):
    blastcell("sandbox", "exec", box, "--", "httpd", "-p", "8123", "-h", "/mnt")
    with urllib.request.urlopen(
        blastcell.line("sandbox", "forward", box, 8123), timeout=60
    ) as page:
        assert page.read() == b"The app.\n"


def test_a_service_that_crashed_is_no_service(blastcell, tmp_path):
    boot = b"ifconfig eth0 192.168.5.1; httpd -f -h /www & sleep 6; kill -SEGV $!\n"
    words = ("firmware", "run", simple(tmp_path, boot), "--fail-on", "no_service")
    report = blastcell.json(*words, status=1)
    assert (report["status"], report["boot"]["reached"]) == ("incomplete", "network")
    assert [crash["signal"] for crash in report["boot"]["crashes"]] == [11]
    assert "start_web_server" not in interventions(report)


def test_a_named_port_is_waited_for(blastcell, tmp_path):
    boot = b"ifconfig eth0 192.168.5.1; httpd -h /www; sleep 25; httpd -p 81 -h /www\n"
    report = blastcell.json("firmware", "run", simple(tmp_path, boot), "--wait-for", 81)
    assert report["boot"]["awaited"] == {"what": "port 81", "answers": True}


def test_a_stall_is_named_within_the_timeout(blastcell, tmp_path):
    boot = b"ifconfig eth0 192.168.5.1; mkfifo /tmp/radio; head -c1 0<>/tmp/radio; httpd\n"
    words = ("firmware", "run", simple(tmp_path, boot), "--wait-for", 80, "--timeout", 30)
    report = blastcell.json(*words)
    assert "rcS waits for head, which is in read(/tmp/radio)" in report["boot"]["advice"]
    assert (report["status"], report["boot"]["tries"]) == ("incomplete", 1)


def test_a_program_that_blocks_the_boot_is_skipped(blastcell, tmp_path):
    source = "#include <unistd.h>\nint main() { pause(); }"
    boot = b"ifconfig eth0 192.168.5.1; /sbin/calibrate; httpd -h /www\n"
    image = simple(tmp_path, boot, calibrate=images.compiled(tmp_path, source, "-static"))
    report = blastcell.json("firmware", "run", image)
    assert interventions(report)["shim_file"] == "wrote /sbin/calibrate"
    assert [service["needs"] for service in report["services"]] == [[]]


def test_nothing_is_claimed_of_an_image_with_no_init(blastcell, tmp_path):
    files = {"bin/busybox": BUSYBOX["bin/busybox"] + b"nvram_get\0", "etc/motd": b""}
    (tmp_path / "image").write_bytes(images.tar(files))
    report = blastcell.json("firmware", "run", tmp_path / "image")
    assert report["boot"]["reached"] == "kernel" and "nvram" not in interventions(report)
