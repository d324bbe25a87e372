"""Superseded packages, from a signed snapshot archive on loopback."""

import gzip
import hashlib
import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.support.recipes import results, run_triage, write

CACHE = Path(os.environ.get("BLASTCELL_CACHE") or Path.home() / ".cache/blastcell")
LIBRARIES = {"1.0-1": 'eval "echo hello $1"', "1.0-1+deb12u1": 'echo "hello $1"'}


def package(folder, name, version, path, text, depends):
    """Its bytes, and its entry in a list."""
    root = folder / f"{name}_{version}"
    control = f"Package: {name}\nSource: toy\nVersion: {version}\nArchitecture: all\n"
    control += f"Depends: {depends}\nMaintainer: x\nDescription: x\n"
    for place, content in {"DEBIAN/control": control, path: text}.items():
        (root / place).parent.mkdir(parents=True)
        (root / place).write_text(content)
        (root / place).chmod(0o755)
    subprocess.run(["dpkg-deb", "--root-owner-group", "-b", root], check=True)
    content = Path(f"{root}.deb").read_bytes()
    return (
        content,
        f"{control}Size: {len(content)}\nSHA256: {hashlib.sha256(content).hexdigest()}\n",
    )


@pytest.fixture
def lab(copy_home, registry, tmp_path):
    def gpg(*words, given=None):
        return subprocess.check_output(
            ["gpg", "--homedir", tmp_path, "--batch", *words], input=given
        )

    gpg("--passphrase", "", "--quick-generate-key", "archive", "ed25519")
    (tmp_path / "keys.gpg").write_bytes(gpg("--export"))
    files, entries = {}, ""
    # Each day's archive keeps the other version too, which apt would prefer or fall back on.
    for number, (version, line) in enumerate(LIBRARIES.items()):
        for name, *rest in (
            ("toy", "usr/bin/greet", "#!/bin/sh\n. /usr/lib/toy\n", "libtoy"),
            ("libtoy", "usr/lib/toy", line, "dash"),
        ):
            files[f"pool/{name}{number}.deb"], entry = package(tmp_path, name, version, *rest)
            entries += f"{entry}Filename: pool/{name}{number}.deb\n\n"
    listing = gzip.compress(entries.encode())
    release = "Codename: bookworm-security\nDate: Sun, 01 Jan 2023 00:00:00 UTC\n"
    release += "Valid-Until: Sun, 08 Jan 2023 00:00:00 UTC\n"
    release += "Architectures: amd64\nComponents: main\nSHA256:\n"
    for name, content in (("Packages", entries.encode()), ("Packages.gz", listing)):
        release += (
            f" {hashlib.sha256(content).hexdigest()} {len(content)} main/binary-amd64/{name}\n"
        )
    files["dists/bookworm-security/InRelease"] = gpg("--clearsign", given=release.encode())
    files["dists/bookworm-security/main/binary-amd64/Packages.gz"] = listing
    subprocess.run(["gpgconf", "--homedir", tmp_path, "--kill", "all"], check=True)
    time = "20230101T000000Z"
    registry.pages |= {
        f"/archive/debian-security/{time}/{name}": content for name, content in files.items()
    }
    seen = {
        "result": [{"architecture": "all", "hash": "h"}],
        "fileinfo": {"h": [{"archive_name": "debian-security", "first_seen": time}]},
    }
    for version in LIBRARIES:
        registry.pages[f"/mr/binary/toy/{version.replace('+', '%2B')}/binfiles?fileinfo=1"] = (
            json.dumps(seen).encode()
        )
    registry.pages["/mr/binary/toy/"] = json.dumps(
        {"result": [{"binary_version": each} for each in LIBRARIES]}
    ).encode()

    (cache := tmp_path / "cache").mkdir()
    subprocess.run(["cp", "-rs", CACHE / "parts", cache], check=True)
    subprocess.run(["cp", "-r", "--parents", "apt/var/lib", cache], cwd=CACHE, check=True)
    (cache / "apt/updated").touch()  # Debian's own lists cannot be had here.
    (tmp_path / "poc.sh").write_text("greet 'x; touch /tmp/hit'\n")
    settings = {"BLASTCELL_CACHE": str(cache), "BLASTCELL_DEBIAN_SNAPSHOT": registry.url}
    return lambda **more: copy_home(**settings, **more)


def sweep(cli, folder, versions):
    keys = {
        "id": "T",
        "poc": "poc.sh",
        "command": "sh {poc}",
        "attempts": 1,
        "oracle": {"file": "/tmp/hit"},
    }
    file = write(folder / "t.toml", **keys, purl="pkg:deb/debian/toy", versions=versions)
    return run_triage(cli, file, folder / "out", status=None)


def test_a_range_with_its_siblings_pinned(lab, tmp_path):
    cli = lab(BLASTCELL_DEBIAN_SNAPSHOT_KEYRING=str(tmp_path / "keys.gpg"))
    report = sweep(cli, tmp_path, [">=1.0-1", "3"])
    assert results(report) == {
        "1.0-1": "reproduced",
        "1.0-1+deb12u1": "not_reproduced",
        "3": "inconclusive",
    }
    assert "snapshot archive has toy=3" in report["versions"][2]["cause"]


def test_an_archive_that_debian_has_not_signed(lab, tmp_path):
    [version] = sweep(lab(), tmp_path, ["1.0-1"])["versions"]
    assert version["result"] == "inconclusive"
    assert "NO_PUBKEY" in version["cause"]
