"""Which server Debian's packages are asked of."""

import os
import subprocess

import pytest

from tests.support import ROOT
from tests.support.registry import Registry

TOOLS = ROOT / "src/engine/templates/tools"


def publish(server, *, bookworm=(), security=()):
    for path, architectures in (
        ("/debian/dists/bookworm", bookworm),
        ("/debian-security/dists/bookworm-security", security),
    ):
        if architectures:
            lines = [f" 0 0 main/binary-{each}/Packages.xz" for each in architectures]
            index = ["Architectures: " + " ".join(architectures), "SHA256:", *lines, ""]
            server.pages[path + "/InRelease"] = "\n".join(index).encode()


@pytest.fixture
def archive():
    with Registry() as server:
        yield server


@pytest.fixture
def sources(registry, archive, tmp_path):
    """The server of each suite for an architecture, and what was said."""

    def ask(architecture, mirror=registry.url):
        env = os.environ | {
            "BLASTCELL_DEBIAN_MIRROR": mirror + "/debian/",
            "BLASTCELL_DEBIAN_SECURITY_MIRROR": mirror + "/debian-security",
            "BLASTCELL_DEBIAN_ARCHIVE": archive.url,
        }
        command = [TOOLS / "private-apt", tmp_path, architecture]
        said = subprocess.run(command, env=env, capture_output=True, text=True, check=True).stderr
        lines = (tmp_path / "etc/apt/sources.list").read_text().splitlines()
        assert all(("check-valid-until=no" in line) == (archive.url in line) for line in lines)
        assert all("signed-by=" in line for line in lines)
        return ["archive" if archive.url in line else "mirror" for line in lines], said

    return ask


def test_an_architecture_that_left_the_mirror_comes_from_the_archive(registry, archive, sources):
    publish(registry, bookworm=["amd64"], security=["amd64"])
    publish(archive, bookworm=["amd64", "mipsel"])
    assert sources("amd64") == (["mirror", "mirror"], "")
    assert archive.requests == []
    assert sources("mipsel") == (["archive"], "")


def test_so_does_a_whole_release_and_its_old_lists_are_dropped(
    registry, archive, sources, tmp_path
):
    for server in registry, archive:
        publish(server, bookworm=["amd64"], security=["amd64"])
    sources("amd64")
    (tmp_path / "updated").touch()
    sources("amd64")
    assert (tmp_path / "updated").exists()
    registry.pages.clear()
    assert sources("amd64") == (["archive", "archive"], "")
    assert not (tmp_path / "updated").exists()


def test_a_mirror_that_is_down_is_not_taken_for_one_without_the_release(archive, sources):
    assert sources("amd64", "http://127.0.0.1:1") == (["mirror", "mirror"], "")
    assert archive.requests == []


def test_what_neither_has_is_named(sources):
    servers, said = sources("amd64")
    assert servers == ["mirror", "mirror"] and "gives bookworm for amd64" in said
