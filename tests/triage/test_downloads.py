"""What is chosen from a registry. `triage fetch --out` shows that without running it."""

import json

import pytest

from tests.support.recipes import write


@pytest.fixture
def fetch(blastcell, registry, tmp_path):
    def run(purl, versions, status=0, **keys):
        keys = {"id": "T", "poc": "curl localhost", "oracle": {"output": "a"}} | keys
        file = write(tmp_path / "t.toml", purl=purl, versions=versions, **keys)
        env = registry.env | {"HOME": str(tmp_path), "BLASTCELL_CACHE": str(tmp_path / "cache")}
        result = blastcell(
            "triage", "fetch", file, "--out", tmp_path / "out", env=env, status=status
        )
        if status:
            return result.stderr
        index = json.loads((tmp_path / "out/.downloads/index.json").read_text())
        return {each["version"]: each["origin"]["dependencies"] for each in index["releases"]}

    return run


def test_npms_dependencies_are_of_the_releases_day(fetch, registry):
    for version, day in (("1.0.0", "2019-01-01"), ("1.1.0", "2021-01-01"), ("1.2.0", "2023-01-01")):
        registry.add_npm("inner", version, day=day)
    for version, day in (
        ("1.9.0", "2020-01-01"),
        ("1.10.0", "2022-01-01"),
        ("2.0.0-rc.1", "2024-01-01"),
    ):
        registry.add_npm("@toy/outer", version, day=day, dependencies={"inner": "^1"})
    chosen = fetch("pkg:npm/@toy/outer", ">=1.9")
    assert [*chosen.items()] == [("1.9.0", ["inner@1.0.0"]), ("1.10.0", ["inner@1.1.0"])]


def needs(*entries):
    return "<dependencies>{}</dependencies>".format(
        "".join(
            f"<dependency><groupId>toy</groupId><artifactId>{name}</artifactId>{more}</dependency>"
            for name, more in entries
        )
    )


def test_maven_follows_parents_scopes_and_the_nearest_version(fetch, registry, tmp_path):
    (tmp_path / ".m2").mkdir()
    (tmp_path / ".m2/settings.xml").write_text(
        f"<settings><mirrors><mirror><id>a</id><mirrorOf>*</mirrorOf><url>{registry.url}/maven</url></mirror></mirrors>"
        "<servers><server><id>a</id><username>u</username><password>p</password></server></servers></settings>"
    )
    one = "<version>1</version>"
    managed = needs(
        ("bom", one + "<type>pom</type><scope>import</scope>"), ("a", "<version>${a}</version>")
    )
    registry.add_jar(
        "parent",
        "1",
        f"<properties><a>0</a></properties><dependencyManagement>{managed}</dependencyManagement>",
    )
    registry.add_jar(
        "bom",
        "1",
        f"<dependencyManagement>{needs(('b', '<version>2</version>'))}</dependencyManagement>",
    )
    without = "<groupId>toy</groupId><artifactId>x</artifactId>"
    without = f"<exclusions><exclusion>{without}</exclusion></exclusions>"
    own = needs(
        ("a", without),
        ("b", ""),
        ("t", one + "<scope>test</scope>"),
        ("o", one + "<optional>true</optional>"),
    )
    parent = f"<parent><groupId>toy</groupId><artifactId>parent</artifactId>{one}</parent>"
    registry.add_jar(
        "lib", "5", f"{parent}<properties><a>${{project.version}}</a></properties>{own}"
    )
    registry.add_jar("a", "5", needs(("b", one), ("c", one), ("x", one)))
    registry.add_jar("b", "2")
    registry.add_jar("c", "1")
    assert fetch("pkg:maven/toy/lib", ["5"]) == {"5": ["toy/a@5", "toy/b@2", "toy/c@1"]}
    assert {login for _, login in registry.requests} == {"Basic dTpw"}


def test_go_takes_the_highest_version_that_is_required(fetch, registry):
    registry.add_module(
        "toy.example/!lib",
        "v1.0.0",
        "require (\n a.example/a v1.0.0\n b.example/b v1.9.0 // indirect\n)",
    )
    registry.add_module("a.example/a", "v1.0.0", "require b.example/b v1.10.0")
    for version in ("v1.9.0", "v1.10.0"):
        registry.add_module("b.example/b", version)
    assert fetch("pkg:golang/toy.example/Lib", ["1.0.0"]) == {
        "1.0.0": ["a.example/a@v1.0.0", "b.example/b@v1.10.0"]
    }


@pytest.mark.parametrize(
    ("purl", "versions", "keys", "cause"),
    [
        ("pkg:npm/toy", ["1.0.1"], {}, "has no toy@1.0.1"),
        ("pkg:npm/toy", ">=2", {}, "they go from 1.0.0 to 1.0.0"),
        ("pkg:npm/tyo", ">=1", {}, "404"),
        ("pkg:gem/toy", ["1"], {}, "write a [target]"),
        ("pkg:npm/toy", ["1.0.0"], {"oracle": {"outptu": "a"}}, "unknown key"),
        ("pkg:npm/toy", "a..b", {}, "needs `git`"),
    ],
)
def test_a_mistake_is_named(fetch, registry, purl, versions, keys, cause):
    registry.add_npm("toy", "1.0.0")
    assert cause in fetch(purl, versions, status=2, **keys)


def test_a_registry_that_is_down_is_no_mistake(fetch, registry):
    registry.env["npm_config_registry"] = "http://127.0.0.1:1"
    assert "cannot get" in fetch("pkg:npm/toy", ["1.0.0"], status=3)


def test_a_compose_file_cannot_take_in_other_folders(fetch, tmp_path):
    (tmp_path / "compose.yml").write_text(
        f"services: {{a: {{build: {{context: .., dockerfile: {tmp_path}/Dockerfile}}}}}}"
    )
    (tmp_path / "Dockerfile").write_text("FROM scratch\n")
    assert "outside its folder" in fetch(
        "pkg:generic/toy", ["1"], status=2, target={"compose": "compose.yml"}
    )


def test_a_go_release_from_before_modules(fetch, registry):
    registry.add_module("toy.example/lib", "v3.2.0+incompatible")
    assert fetch("pkg:golang/toy.example/lib", ["3.2.0"]) == {"3.2.0": []}
