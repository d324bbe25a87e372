"""A device that needs every kind of help, made of this host's BusyBox, iptables and OpenSSL."""

import gzip
import shutil
from pathlib import Path

import pytest

from tests.firmware import images

# It has a WAN but no LAN, leaves its web server alone, and lets nothing in but one port.
BOOT = b"""#!/bin/sh
busybox mount -t proc proc /proc
ifconfig lo up
ifconfig eth1 up
iptables -P INPUT DROP
iptables -A INPUT -p udp -j ACCEPT
iptables -A INPUT -p tcp ! --syn -j ACCEPT
iptables -A INPUT -p tcp --dport 7000 -j ACCEPT
udhcpc -q -i eth1 -s /etc/lease
nc -ll -p 7000 -e /bin/sh -c 'echo hello' &
call() {
  printf 'GET / HTTP/1.0\\r\\nHost: %s\\r\\n\\r\\n' "$1" |
    openssl s_client -quiet -connect "$1:443" $2
}
call careless.example
call careful.example '-verify_return_error -CAfile /etc/ssl/certs/ca-certificates.crt'
/sbin/mtd
"""
LEASE = b"""#!/bin/sh
[ "$1" = bound ] || exit 0
ifconfig "$interface" "$ip" netmask "$subnet"
route add default gw "$router"
echo "nameserver $dns" >/etc/resolv.conf
"""
BUNDLE = "etc/ssl/certs/ca-certificates.crt"
SHIMS = """init = "/sbin/init"
files = { "/sbin/mtd" = "#!/bin/sh\\nwget -q -O /dev/null http://203.0.113.5/from-the-shim\\n" }
"""


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    extensions = Path("/usr/lib/x86_64-linux-gnu/xtables")
    files = images.with_libraries(
        shutil.which("openssl"),
        "/usr/sbin/iptables-legacy",
        *(extensions / f"libxt_{name}.so" for name in ("standard", "tcp", "udp")),
    ) | {
        "bin/busybox": Path(shutil.which("busybox")).read_bytes(),
        "etc/init.d/rcS": BOOT,
        "etc/inittab": b"::sysinit:/etc/init.d/rcS\n",
        "etc/lease": LEASE,
        "etc/protocols": b"tcp 6\nudp 17\n",
        BUNDLE: Path("/", BUNDLE).read_bytes(),
        "run/xtables.lock": b"",
        "www/index.html": b"A router.",
    }
    # BusyBox has no `preinit`, so the first init ends at once.
    applets = ("sbin/preinit", "sbin/init", "bin/sh", "usr/sbin/httpd")
    links = dict.fromkeys(applets, "/bin/busybox") | {"usr/sbin/iptables": "iptables-legacy"}
    path = tmp_path_factory.mktemp("awkward") / "image"
    path.write_bytes(gzip.compress(images.tar(files, links), 1))
    return path


@pytest.fixture(scope="module")
def report(image, blastcell, check_schema):
    return check_schema(blastcell.json("firmware", "run", image))


def interventions(report):
    return {one["id"]: one["detail"] for one in report["boot"]["interventions"]}


def titles(report, finding):
    return [one["title"] for one in report["findings"] if one["id"] == finding]


def test_the_next_init_is_tried(report):
    assert report["boot"]["init"] == "/sbin/init"
    assert interventions(report)["other_init"] == "no better with /sbin/preinit"


def test_a_service_names_the_help_that_it_needed(report):
    help_given = {"default_lan", "start_web_server", "open_firewall"}
    assert help_given | {"missing_files", "wan"} <= interventions(report).keys()
    web = next(service for service in report["services"] if service["port"] == 80)
    assert (web["lan"], web["wan"], web["http_status"]) == ("blocked", "blocked", 200)
    assert set(web["needs"]) == help_given


def test_a_port_that_is_open_to_the_wan_is_a_finding(report):
    assert titles(report, "wan_service") == ["TCP port 7000 is open to the WAN"]


def test_only_the_careless_client_accepts_our_certificate(report):
    assert titles(report, "accepts_any_certificate") == [
        "Accepted an untrusted certificate from careless.example"
    ]
    assert [one["server_name"] for one in report["network"]["tls_failures"]] == ["careful.example"]


def test_the_lab_is_trusted_and_files_are_supplied_on_request(image, blastcell, tmp_path):
    (tmp_path / "shims").write_text(SHIMS)
    report = blastcell.json("firmware", "run", image, "--trust-ca", "--shims", tmp_path / "shims")
    assert interventions(report).keys() >= {"trust_ca", "shim_file"}
    assert "other_init" not in interventions(report)
    requests = {request["host"] + request["path"] for request in report["network"]["http"]}
    assert requests == {"careless.example/", "careful.example/", "203.0.113.5/from-the-shim"}
    assert titles(report, "accepts_any_certificate") == []
