"""The tools with which `detonate` reads lock files and fetches npm packages."""

import json
import subprocess

import pytest

from tests.support import ROOT
from tests.support.registry import Registry

TOOLS = ROOT / "src/fetch/tools"


@pytest.fixture
def fetch(registry, tmp_path):
    """Returns the files that were fetched, or the error."""

    def run(purl):
        command = ["/usr/bin/python3", "-B", TOOLS / "fetch.py", tmp_path, purl]
        subprocess.run(command, env=registry.env | {"HOME": str(tmp_path)}, check=True)
        if (error := tmp_path / "0.error").exists():
            return error.read_text()
        return sorted(str(file.relative_to(tmp_path / "0")) for file in tmp_path.glob("0/**/*.tgz"))

    return run


def test_dependencies_are_laid_out_as_npm_does(registry, fetch):
    for version in ("1.2.0", "1.3.0", "2.0.0"):
        registry.add_npm("b", version)
    registry.add_npm("@s/c", "1.0.0", dependencies={"b": ">= 2", "a": "*"})
    registry.add_npm("mac", "1.0.0", os=["darwin"])
    needs = {"b": "^1.2", "@s/c": "latest", "old": "npm:b@~1.2.0"}
    registry.add_npm("a", "1.0.0", dependencies=needs, optionalDependencies={"mac": "1"})
    assert fetch("pkg:npm/a@1.0.0") == [
        "a-1.0.0.tgz",
        "dependencies/@s/c.tgz",
        "dependencies/@s/c/node_modules/b.tgz",
        "dependencies/b.tgz",
        "dependencies/old.tgz",
    ]
    files = {path for path, _ in registry.requests if path.startswith("/b/-/")}
    assert len(files) == 3


def test_only_the_registry_is_asked(registry, fetch):
    with Registry() as other:
        needs = {"url": other.url + "/x.tgz", "git": "someone/repo", "../up": "1", "gone": "1"}
        registry.add_npm("a", "1.0.0", dependencies=needs)
        moved = registry.pages["/a"].replace(
            b'"tarball": "' + registry.url.encode(), b'"tarball": "' + other.url.encode()
        )
        registry.pages["/a"] = moved
        assert fetch("pkg:npm/a") == ["a-1.0.0.tgz"]
        assert other.requests == []


def test_the_users_token_goes_to_its_registry(registry, fetch, tmp_path):
    registry.add_npm("@s/a", "1.0.0")
    (tmp_path / ".npmrc").write_text(
        f"{registry.url[5:]}/:_authToken=mine\r\n//other.example/:_authToken=not-this\r\n"
    )
    assert fetch("pkg:npm/%40s/a@1.0.0") == ["s-a-1.0.0.tgz"]
    assert {login for _, login in registry.requests} == {"Bearer mine"}


@pytest.mark.parametrize(
    ("purl", "words"),
    [
        ("pkg:npm/a@2.0.0", "has no a@2.0.0"),
        ("pkg:npm/b@1.0.0", "answers 404"),
        ("pkg:npm/a@1.0.0", "does not have the hash"),
        ("pkg:cargo/a@1.0.0", "pkg:npm/NAME@VERSION"),
    ],
)
def test_a_package_that_cannot_be_had_says_why(registry, fetch, purl, words):
    registry.add_npm("a", "1.0.0")
    registry.pages["/a/-/1.0.0.tgz"] += b"more"
    assert words in fetch(purl)


NPM_LOCK = {
    "": {"name": "own"},
    "node_modules/a": {"version": "1.0.0"},
    "node_modules/a/node_modules/@s/b": {
        "version": "2.0.0",
        "resolved": "https://r.example/b/-/b.tgz",
    },
    "node_modules/git": {"version": "1.0.0", "resolved": "git+ssh://git.example/x"},
}
REQUIREMENTS = """# pinned
-i https://index.example/
A[x]==1.0 ; python_version > "3" \\
    --hash=sha256:00
b >= 2, <3  # a range
c
-e git+https://git.example/d
"""
YARN = """# yarn lockfile v1
"@s/b@^2", "@s/b@^2.0":
  version "2.0.0"

a@1:
  version "1.0.0"
  dependencies:
    c "1"
"""


@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        (
            "package-lock.json",
            json.dumps({"packages": NPM_LOCK}),
            "pkg:npm/a@1.0.0|pkg:npm/@s/b@2.0.0|!git",
        ),
        ("yarn.lock", YARN, "pkg:npm/@s/b@2.0.0|pkg:npm/a@1.0.0"),
        (
            "requirements.txt",
            REQUIREMENTS,
            "pkg:pypi/A@1.0|pkg:pypi/b@>=2,<3|pkg:pypi/c|!-e git+https://git.example/d",
        ),
        ("uv.lock", '[[package]]\nname = "a"\nversion = "1"\n', "pkg:pypi/a@1"),
        ("pipfile.lock", '{"default": {"a": {"version": "==1"}}}', "pkg:pypi/a@1"),
    ],
    ids=lambda value: value if value.endswith(("lock", "json", "txt")) else "",
)
def test_a_lock_file_names_its_packages(tmp_path, name, text, lines):
    (tmp_path / "lock").write_text(text)
    command = ["/usr/bin/python3", "-B", TOOLS / "lock_file.py", name, tmp_path / "lock"]
    assert subprocess.check_output(command, text=True).splitlines() == lines.split("|")
