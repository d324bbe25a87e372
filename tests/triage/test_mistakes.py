"""Reports with ordinary mistakes get no result, and a real fix keeps its own."""

import json
import subprocess

import pytest

from tests.support.recipes import ranges, results, run_triage, write
from tests.support.specimens import tarred

GREET = {"1": {"greet": '#!/bin/sh\neval "echo hello $1"'}}
WEB = {
    "1": {"cgi-bin/a": '#!/bin/sh\nprintf "Status: 302 Found\\nLocation: %s\\n\\n" $QUERY_STRING'}
}
SERVICE = {"start": "busybox httpd -f -p 8080 -h /opt/t", "ready": "nc -z 127.0.0.1 8080"}
LIBRARY = {
    "1": {"toy.py": "def attr(name):\n    return name"},
    "2": {"toy.py": "def attr(name):\n    raise ValueError('a space')"},
    "3": {"toy.py": "def attribute(name):\n    return name"},
}
CHECKS = 'import toy\nprint("VULNERABLE" if " " in toy.attr("a b") else "safe")'
HIT = "greet 'x; touch /tmp/hit'"


@pytest.fixture
def sweep(blastcell, tmp_path):
    def run(poc, versions, target=None, **keys):
        for version, files in versions.items():
            for name, text in files.items():
                (file := tmp_path / version / name).parent.mkdir(parents=True, exist_ok=True)
                file.write_text(text + "\n")
                file.chmod(0o755)
        (tmp_path / "poc").write_text(poc + "\n")
        env = {"PATH": "/usr/bin:/opt/t", "PYTHONPATH": "/opt/t"}
        usual = {"cpus": 1, "copy": {"{version}": "/opt/t"}, "env": env}
        keys = {"command": "sh {poc}", "oracle": {"file": "/tmp/hit"}, "keep_hours": 0} | keys
        keys |= {"id": "T", "poc": "poc", "versions": [*versions], "attempts": 1, "trace": False}
        file = write(tmp_path / "t.toml", **keys, target=usual | (target or {}))
        return run_triage(blastcell, file, tmp_path / "out")

    return run


@pytest.mark.parametrize(
    ("poc", "keys", "cause"),
    [
        (
            "curl -s https://staging.example/",
            {},
            '"https://staging.example" = "http://localhost:8080"',
        ),
        ("curl -s localhost:8000 | head", {}, "port 8000, and the target listens on 8080"),
        (
            "curl -sL localhost:8080/cgi-bin/a?http://cb.example/",
            {"oracle": {"callback": "cb.example"}},
            "the PoC that called the listener",
        ),
    ],
)
def test_a_poc_that_misses_a_service(sweep, poc, keys, cause):
    [version] = sweep(poc, WEB, SERVICE, **keys)["versions"]
    assert version["result"] == "inconclusive"
    assert cause in version["cause"]


@pytest.mark.parametrize(
    ("poc", "keys", "cause"),
    [
        ("echo 'usage: poc HOST'; exit 2", {}, "its usage"),
        (f"printf 'Go on? '; read a || exit; {HIT}", {}, "`answers`"),
        (f"echo >/etc/x || exit; {HIT}", {}, 'user = "root"'),
        (f"names=(a b); {HIT}", {}, "Syntax error"),
        ("touch /tmp/hit", {"absent": False}, "did not reach the target"),
        ("greet x && sleep 99", {"oracle": {"hang": True}, "timeout": 5}, "the PoC that waited"),
        ("greet 'x; getent hosts cb.example'", {"oracle": {"callback": "cb.example"}}, "`dns`"),
        (HIT, {"oracle": {"command": "test -e /tmp/hit -a"}}, "operator expected"),
        (HIT, {"target": {"version": "echo 2"}}, "reports the version"),
    ],
)
def test_a_poc_that_misses_a_program(sweep, poc, keys, cause):
    [version] = sweep(poc, GREET, **keys)["versions"]
    assert version["result"] == "inconclusive"
    assert cause in version["cause"]


def test_a_fix_that_throws_is_one_and_a_renamed_function_is_not(sweep, tmp_path):
    report = sweep(CHECKS, LIBRARY, command="python3 {poc}", oracle={"output": "VULNERABLE"})
    assert results(report) == {"1": "reproduced", "2": "not_reproduced", "3": "inconclusive"}
    hit, fixed, renamed = report["versions"]
    assert (hit["reached"], hit["matched"]) == (True, "VULNERABLE")
    assert fixed["error"] == "ValueError: a space"
    assert "has no attribute 'attr'" in renamed["cause"]
    assert ranges(report) == [("1", "2")]
    [affected] = json.loads((tmp_path / "out/osv.json").read_text())["affected"]
    assert [each["events"] for each in affected["ranges"]] == [
        [{"introduced": "0"}, {"fixed": "2"}],
        [{"introduced": "3"}],
    ]


@pytest.mark.parametrize(
    ("poc", "command"),
    [
        (CHECKS, "python3 {poc} | cat"),
        (
            "import toy\ntry:\n    toy.attr('')\nexcept Exception as e:\n    print('safe:', e)",
            "python3 {poc}",
        ),
    ],
    ids=["behind a pipe", "caught"],
)
def test_a_renamed_function_is_noticed_without_a_status(sweep, poc, command):
    [version] = sweep(poc, {"3": LIBRARY["3"]}, command=command)["versions"]
    assert "has no attribute 'attr'" in version["cause"]


def test_versions_with_the_same_files_get_no_result(sweep):
    report = sweep(HIT, {"1": GREET["1"], "2": GREET["1"]})
    assert results(report) == {"1": "inconclusive", "2": "inconclusive"}


def test_answers_and_the_oracles_for_output_status_and_dns(sweep):
    oracle = {"regex": r"uid=\d+", "stream": "stdout", "not_output": "denied", "exit_status": 3}
    poc = 'read a; greet "x; $a; getent hosts a.cb.example"; echo denied >&2; exit 3'
    target = {"version": r"printf 'greet\t1'"}
    oracle["dns"] = "*.cb.example"
    [version] = sweep(poc, GREET, target, answers=["id"], oracle=oracle)["versions"]
    assert version["result"] == "reproduced"
    assert "uid=1000(user)" in version["matched"]
    assert "a.cb.example was looked up" in version["matched"]


def test_a_link_stays_a_link(sweep, tmp_path):
    files = {"lib/a": '#!/bin/sh\n. "$(dirname "$(readlink -f "$0")")/b"', "lib/b": "eval $1"}
    (tmp_path / "1").mkdir()
    (tmp_path / "1/greet").symlink_to("lib/a")
    assert results(sweep(HIT, {"1": files})) == {"1": "reproduced"}


def test_a_sanitizers_report_that_the_poc_swallows(sweep, tmp_path):
    (tmp_path / "1").mkdir()
    source = b"#include <stdlib.h>\nint main(int n) { char *p = malloc(1); return p[n]; }"
    words = ["-fsanitize=address", "-static-libasan", "-static-libgcc", "-o", tmp_path / "1/parse"]
    subprocess.run(["gcc", "-w", "-xc", "-", *words], input=source, check=True)
    [version] = sweep("parse 2>/dev/null; true", {"1": {}}, oracle={"crash": True})["versions"]
    assert (version["result"], version["matched"]) == ("reproduced", "heap-buffer-overflow in main")


def test_a_parents_memory_survives(blastcell, tmp_path):
    warm = write(tmp_path / "warm.toml", name="warm", warmup="echo kept >/dev/shm/state")
    blastcell("template", "build", warm)
    target = {"template": "warm"}
    (tmp_path / "1").mkdir()
    (tmp_path / "1/show").write_text("cat /dev/shm/state\n")
    keys = {"id": "T", "poc": "1/show", "command": "sh /opt/show", "versions": ["1"], "attempts": 1}
    target["copy"] = {"1/show": "/opt/"}
    file = write(tmp_path / "t.toml", **keys, target=target, oracle={"output": "kept"})
    assert results(run_triage(blastcell, file, tmp_path / "out")) == {"1": "reproduced"}


def test_an_image_runs_as_it_says(blastcell, tmp_path):
    with open("/bin/busybox", "rb") as busybox:
        files = {"bin/busybox": busybox.read(), "run/app/mark": "kept\n"}
    applets = subprocess.check_output(["/bin/busybox", "--list"], text=True).split()
    files |= {
        "etc/passwd": "app:x:77:78::/:/bin/sh\n",
        "app/cgi-bin/a": "#!/bin/sh\necho; echo $(id -u) $(pwd) $(cat /run/app/mark)\n",
    }
    links = {f"bin/{name}": "busybox" for name in applets if name != "busybox"}
    config = {"User": "app", "WorkingDir": "/app", "ExposedPorts": {"80/tcp": {}}}
    config |= {"Entrypoint": ["httpd"], "Cmd": ["-f"], "Env": ["PATH=/bin"]}
    image = {
        "manifest.json": json.dumps([{"Config": "config.json", "Layers": ["layer.tar"]}]),
        "config.json": json.dumps({"config": config}),
        "layer.tar": tarred(files, "w", links),
    }
    (tmp_path / "image.tar").write_bytes(tarred(image, "w"))
    (tmp_path / "poc").write_text("wget -qO- http://127.0.0.1/cgi-bin/a\n")
    keys = {"id": "T", "poc": "poc", "command": "sh {poc}", "versions": ["1"], "attempts": 1}
    keys |= {"target": {"image": "image.tar", "cpus": 1}, "oracle": {"regex": "^77 .*"}}
    [version] = run_triage(blastcell, write(tmp_path / "t.toml", **keys), tmp_path / "out")[
        "versions"
    ]
    assert (version["result"], version["matched"]) == ("reproduced", "77 /app/cgi-bin kept")
