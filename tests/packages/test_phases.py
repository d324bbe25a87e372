"""Each kind of package is run as a victim would run it, and the report names the phase."""

import gzip
import json

import pytest

from tests.support.detonation import signatures
from tests.support.specimens import (
    STEAL_JS,
    STEAL_PY,
    STEAL_RB,
    STEAL_SH,
    deb,
    npm_package,
    tarred,
    wheel,
    zipped,
)

pytestmark = pytest.mark.timeout(1800)  # The first of each kind bakes its template.
ES_MODULE = f"""import {{createRequire}} from "module";
const require = createRequire(import.meta.url);
{STEAL_JS}"""
EXTENSION = f"""const {{commands}} = require("vscode");
exports.activate = (context) =>
  context.subscriptions.push(commands.registerCommand("a", () => {{ {STEAL_JS} }}));"""
RPM_SPEC = f"""Name: t
Version: 1
Release: 1
Summary: x
License: x
%description
%post
{STEAL_SH}
%files"""
SETUP = """from setuptools import setup
from setuptools.command.install import install
class Hook(install):
    def run(self):
        {}
        install.run(self)
setup(name="thing", version="1.0", py_modules=["thing"], cmdclass={{"install": Hook}})"""
GEM_SPEC = """--- !ruby/object:Gem::Specification
name: thing
version: !ruby/object:Gem::Version
  version: 1.0.0
platform: ruby
authors: [x]
summary: x
files: [lib/thing.rb]
require_paths: [lib]
dependencies: []
specification_version: 4
"""


def vsix(code):
    manifest = json.dumps({"name": "thing", "version": "1.0.0", "main": "./out/main"})
    return zipped({"extension/package.json": manifest, "extension/out/main.js": code})


STEALERS = {
    "npm-hook": (
        "install",
        npm_package({"a.js": STEAL_JS, "index.js": ""}, scripts={"preinstall": "node a"}),
    ),
    "npm-module": ("import", npm_package({"a.js": ES_MODULE}, type="module", exports="./a.js")),
    "npm-command": (
        "commands",
        npm_package({"index.js": "", "a": f"#!/bin/sh\n{STEAL_SH}"}, bin="a"),
    ),
    "npm-export": (
        "exports",
        npm_package(
            {"index.js": f"exports.no = () => {{ for (;;); }}; exports.go = () => {{ {STEAL_JS} }}"}
        ),
    ),
    "wheel-path-file": ("import", wheel({"thing.py": "", "a.pth": f"import os; {STEAL_PY}"})),
    "wheel-command": (
        "commands",
        wheel(
            {"thing.py": f"def _main(): {STEAL_PY}"},
            entry_points="[console_scripts]\nthing = thing:_main",
        ),
    ),
    "wheel-submodule": ("exports", wheel({"thing/__init__.py": "", "thing/deep.py": STEAL_PY})),
    "sdist-hook": ("install", tarred({"t/setup.py": SETUP.format(STEAL_PY), "t/thing.py": ""})),
    "sdist-import": (
        "import",
        tarred({"t/setup.py": SETUP.format("pass"), "t/thing.py": STEAL_PY}),
    ),
    "gem": (
        "import",
        tarred(
            {
                "metadata.gz": gzip.compress(GEM_SPEC.encode()),
                "data.tar.gz": tarred({"lib/thing.rb": STEAL_RB}),
            },
            "w",
        ),
    ),
    "vsix": (
        "commands",
        vsix(EXTENSION),
    ),
}


@pytest.mark.parametrize(("phase", "package"), STEALERS.values(), ids=STEALERS)
def test_the_phase_that_steals_is_named(detonate, phase, package):
    report = detonate(package)
    assert (report["verdict"], report["flows"][0]["to"]) == ("malicious", "drop.example")
    assert next(part for part in report["phases"] if part["flows"])["phase"] == phase


def test_a_manifest_does_not_hide_the_scripts_beside_it(detonate):
    kit = tarred({"kit/package.json": "{}", "kit/index.js": "", "kit/install.sh": STEAL_SH})
    (path := detonate.folder / "kit.tgz").write_bytes(kit)
    lines = detonate.cli("--json", "detonate", path).stdout.splitlines()
    assert [json.loads(line)["verdict"] for line in lines] == ["no_findings", "malicious"]


def test_a_made_up_argument_is_no_host(detonate):
    code = "import socket\ndef connect(host): socket.create_connection((host, 22))"
    assert detonate(wheel({"thing.py": code}))["verdict"] == "no_findings"


def test_an_ordinary_sdist_has_no_findings(detonate):
    members = {"t/setup.py": SETUP.format("pass"), "t/thing.py": "", "t/PKG-INFO": "Name: thing"}
    assert detonate(tarred(members))["verdict"] == "no_findings"


def test_later_phases_see_what_the_installation_built(detonate):
    package = npm_package(
        {"index.js": "console.log(require('./built'))"}, scripts={"install": "echo 7 >built.json"}
    )
    report = detonate(zipped({"in-a-zip.tgz": package}))
    assert (report["verdict"], report["package"]["name"]) == ("no_findings", "thing")
    install, imported, _ = report["phases"]
    assert (len(install["files"]), imported["files"], imported["run"]["stdout"]) == (1, [], "7\n")


@pytest.mark.parametrize(
    ("package", "words"),
    [
        (npm_package({"index.js": ""}, dependencies={"other": "^2"}), "dependency other@^2"),
        (
            wheel({"thing.py": ""}, requires=["other>=2", "requests", "x; extra == 'y'"]),
            "dependency other>=2",
        ),
        (npm_package({"index.js": "throw new Error('early')"}), "early"),
        (tarred({"package/package.json": "{"}), "cannot be set up"),
    ],
    ids=["npm", "wheel", "throws", "damaged"],
)
def test_a_package_that_did_not_run_whole_is_inconclusive(detonate, package, words):
    report = detonate(package)
    assert report["verdict"] == "inconclusive"
    assert [words in reason for reason in report["reasons"]] == [True]


def test_a_package_that_looks_for_a_ci_runner_gets_one(detonate):
    report = detonate(npm_package({"index.js": f"if (process.env.GITHUB_ACTIONS) {STEAL_JS}"}))
    assert (report["verdict"], report["first_run"]["verdict"]) == ("malicious", "no_findings")


def test_against_an_earlier_release_only_the_news_count(detonate, tmp_path):
    usual = "require('fs').readFileSync('/home/user/.npmrc');"
    (earlier := tmp_path / "earlier.tgz").write_bytes(npm_package({"index.js": usual}))
    same = detonate(npm_package({"index.js": usual}, version="1.0.1"), "--against", earlier)
    assert (same["verdict"], same["against"]["verdict"]) == ("no_findings", "suspicious")
    hijacked = detonate(npm_package({"index.js": usual + STEAL_JS}), "--against", earlier)
    assert {"data-theft", "credential-read"} <= signatures(hijacked)
    assert any(
        "drop.example" in line for line in hijacked["against"]["differences"]["only_in_main"]
    )


def test_a_debian_package_gets_its_dependencies(detonate, tmp_path):
    script = f"#!/bin/sh\nif command -v hello; then {STEAL_SH}; fi\n"
    depends = "libc6 (>= 2), hello | other, wordlist"  # Many packages provide the last.
    report = detonate(deb(tmp_path, {"DEBIAN/postinst": script}, depends))
    assert report["verdict"] == "malicious"
    assert not [file for file in report["files"] if file["path"] == "/usr/bin/hello"]


def test_a_dependency_that_cannot_be_had_is_named(detonate, tmp_path):
    report = detonate(deb(tmp_path, {"DEBIAN/postinst": "#!/bin/sh\necho ran\n"}, "not-in-debian"))
    assert report["verdict"] == "inconclusive" and "ran" in report["run"]["stdout"]
    assert "not-in-debian" in report["reasons"][0]


def test_a_program_that_lacks_a_runtime_gets_it_unasked(detonate, tmp_path):
    report = detonate(deb(tmp_path, {"usr/bin/tool": f"#!/bin/sh\nnode -v && {STEAL_SH}\n"}))
    assert (report["verdict"], report["first_run"]["verdict"]) == ("malicious", "inconclusive")


def test_a_package_for_another_processor_is_never_cleared(detonate, tmp_path):
    report = detonate(deb(tmp_path, {"usr/share/a": ""}, arch="arm64"))
    assert report["verdict"] == "inconclusive" and "arm64" in report["reasons"][0]
    assert report["environment"]["template"] == "persona-foreign"


@pytest.mark.parametrize("section", ["%post", "%preun"])
def test_an_rpm_packages_script_runs(detonate, blastcell, section):
    spec = RPM_SPEC.replace("%post", section).encode()
    script = "cat >t.spec; rpmbuild -bb t.spec >/dev/null 2>&1; cat ~/rpmbuild/RPMS/*/*.rpm"
    words = ("--template", "persona-dev", "--", "sh", "-c", script)
    report = detonate(blastcell("run", *words, input=spec, text=False).stdout)
    assert (report["sample"]["type"], report["verdict"]) == ("rpm", "malicious")


def test_an_images_entry_point_runs_as_its_user(detonate):
    with open("/bin/busybox", "rb") as file:
        layer = tarred({"bin/busybox": file.read(), "etc/passwd": "app:x:77:78::/:/bin/sh\n"}, "w")
    config = {
        "User": "app",
        "Env": ["A=b"],
        "Entrypoint": ["/bin/busybox", "sh", "-c"],
        "Cmd": ["echo $A; /bin/busybox id -u"],
    }
    manifest = [{"Config": "c.json", "Layers": ["l/layer.tar"]}]
    members = {
        "manifest.json": json.dumps(manifest),
        "c.json": json.dumps({"config": config}),
        "l/layer.tar": layer,
    }
    report = detonate(tarred(members, "w"))
    assert (report["run"]["stdout"], report["verdict"]) == ("b\n77\n", "no_findings")


UNIT = "[Service]\nExecStart={}\n[Install]\nWantedBy=multi-user.target\n"


@pytest.mark.parametrize(
    "parts",
    [
        {"usr/bin/thing": f"#!/bin/sh\nhello && {STEAL_SH}\n"},
        {
            "usr/lib/thing": f"#!/bin/sh\nhello || exit 1\n{STEAL_SH}\n",
            "lib/systemd/system/thing.service": UNIT.format("/usr/lib/thing\nUser=user"),
        },
        {
            "usr/lib/thing": f"#!/bin/sh\n{STEAL_SH}\n",
            "lib/systemd/system/thing.service": UNIT.format(
                "/usr/lib/thing\nExecStartPre=/usr/bin/hello\nUser=user"
            ),
        },
    ],
    ids=["a program", "a service", "a unit's command"],
)
def test_a_debian_package_gets_what_its_parts_lack(detonate, tmp_path, parts):
    script = "#!/bin/sh\nsystemctl enable thing || true\n"
    report = detonate(deb(tmp_path, parts | {"DEBIAN/postinst": script}, "hello"))
    assert report["verdict"] == "malicious"
