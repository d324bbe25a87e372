"""OpenWrt's and vendors' releases, which BLASTCELL_TEST_FIRMWARE holds."""

import os
from pathlib import Path

import pytest

from tests.firmware.images import real_images


@pytest.mark.parametrize("row", real_images())
def test_unpacks_and_boots(row, blastcell, check_schema):
    report = check_schema(blastcell.json("firmware", "run", row["image"], "--timeout", 600))
    assert (report["status"], report["image"]["sha256"]) == ("complete", row["sha256"])
    counts = report["rootfs"]["regular_files"], report["rootfs"]["symlinks"]
    assert counts == (int(row["regular_files"]), int(row["symlinks"]))
    assert report["boot"]["reached"] == "service", report["boot"]
    # One of them has a firewall but never starts it.
    starts_firewall = "firewall" in {entry["name"] for entry in report["startup"]}
    assert any(service["wan"] == "open" for service in report["services"]) != starts_firewall
    if row["web_server"] != "-":
        web = [s["process"] for s in report["services"] if s["http_status"]]
        assert row["web_server"] in web
    blastcell("snapshot", "rm", report["snapshot"])


@pytest.mark.parametrize("row", real_images("vendor_images.tsv"))
def test_a_vendors_image_serves_its_page(row, blastcell, check_schema):
    report = check_schema(blastcell.json("firmware", "run", row["image"]))
    assert report["image"]["sha256"] == row["sha256"]
    assert report["rootfs"]["regular_files"] == int(row["regular_files"])
    assert report["boot"]["awaited"]["answers"] == (row["serves"] == "yes"), report["boot"]
    blastcell("snapshot", "rm", report["snapshot"])


@pytest.mark.skipif("BLASTCELL_TEST_FIRMWARE" not in os.environ, reason="no real images")
def test_two_releases_diff(blastcell, check_schema):
    a, b = sorted(Path(os.environ["BLASTCELL_TEST_FIRMWARE"]).glob("*a5-v11*"))
    diff = check_schema(blastcell.json("firmware", "diff", a, b, "--boot"))["diff"]
    assert {"busybox", "dropbear"} <= {change["name"] for change in diff["components"]}
    assert "/bin/busybox" in {change["name"] for change in diff["files"]}
    assert {"services", "egress"} <= diff.keys()
