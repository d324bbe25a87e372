"""`template refresh`. Tests cannot reach Debian, so a copy of the program gets other tools for its
downloads. They give the cached kernel and disk, and what a folder holds today."""

import shutil
import subprocess

import pytest

from tests.support import BINARY, BUILD
from tests.support.cli import Cli
from tests.support.recipes import write

READ = ("sh", "-c", "cat /in-base /in-package; :")


@pytest.fixture
def mirror(tmp_path):
    return tmp_path / "mirror"


def publish(mirror, version):
    tree = mirror / "tree"
    (tree / "DEBIAN").mkdir(parents=True, exist_ok=True)
    control = f"Package: greeting\nVersion: {version}\nArchitecture: all\n"
    (tree / "DEBIAN/control").write_text(control + "Maintainer: tests\nDescription: a file\n")
    (tree / "in-package").write_text(version)
    subprocess.run(["dpkg-deb", "--build", tree, mirror / "greeting.deb"], check=True)


@pytest.fixture
def lab(empty, tmp_path, mirror):
    kernel, root = sorted(empty.json("template", "fetch", "base")["folders"])
    program = tmp_path / "program"
    shutil.copytree(BUILD / "libexec", program / "libexec")
    shutil.copy(BINARY, program)
    scripts = {
        "download-packages": f'cp {mirror}/greeting.deb "$3"',
        "unpack-kernel": f'cp -r {kernel}/. "$2"',
        "make-root": f"""cp --sparse=always {root}/* "$3"
            /sbin/debugfs -w -R 'write {mirror}/tree/in-package in-base' "$3/root.ext4" """,
    }
    for name, script in scripts.items():
        (program / "libexec/template-tools" / name).write_text(f"#!/bin/sh -e\n{script}\n")
    write(program / "libexec/templates/small.toml", name="small", packages=["greeting"])
    settings = {"BLASTCELL_BIN": program / "blastcell", "BLASTCELL_CACHE": tmp_path / "cache"}
    cli = Cli(tmp_path / "lab", **{name: str(value) for name, value in settings.items()})
    yield cli
    cli("stop")


def test_a_refresh_brings_todays_packages_or_changes_nothing(lab, mirror, tmp_path):
    def versions(template):
        return lab.line("run", "--template", template, "--", *READ)

    publish(mirror, "1")
    mine = write(tmp_path / "mine.toml", name="mine", packages=["greeting"])
    lab("template", "build", mine)
    publish(mirror, "2")
    lab("template", "build", mine)
    assert (versions("small"), versions("mine")) == ("11", "11")

    lab("template", "refresh", "small")
    assert (versions("base"), versions("small"), versions("mine")) == ("2", "22", "11")

    publish(mirror, "3")
    lab("template", "refresh", mine)
    assert (versions("mine"), versions("small")) == ("33", "33")
    lab("stop")
    assert "installing greeting (cached)" in lab("template", "build", mine).stderr
    assert versions("mine") == "33"

    shutil.rmtree(mirror)
    before = lab.json("template", "ls")
    assert "cannot download" in lab("template", "refresh", "small", status=3).stderr
    assert lab.json("template", "ls") == before
    assert "neither a built-in" in lab("template", "refresh", "mine", status=2).stderr
