import shutil

import pytest

from tests.support.recipes import EXAMPLES, build


@pytest.fixture(scope="module")
def hello(blastcell):
    return blastcell.json("template", "build", EXAMPLES / "template/hello.toml")


def test_base_has_the_usual_tools_and_nothing_of_the_host(blastcell):
    script = """id -un 1000; cat /etc/resolv.conf; ls /lib32/libc.so.6; modprobe veth
        for tool in python3 perl curl wget strace tcpdump crontab at sudo nc; do
          command -v $tool >/dev/null || echo no $tool
        done
        grep -rli proxy /etc/apt /etc/environment; ls /etc/apt/sources.list.d /root"""
    assert blastcell("run", "--", "sh", "-c", script).stdout.split() == [
        *("user", "nameserver", "10.0.2.1", "/lib32/libc.so.6"),
        *("/etc/apt/sources.list.d:", "/root:"),
    ]


def test_a_template_is_frozen_with_its_service_running(blastcell, hello, check_schema):
    check_schema(hello)
    fetch = "busybox wget -q -O - 127.0.0.1:$PORT/greeting"
    assert blastcell.line("run", "--template", "hello", "--", "sh", "-c", fetch) == "Hello, world!"
    listed = {each["name"]: each for each in blastcell.json("template", "ls")}
    assert listed["hello"]["generation"] == hello["generation"]
    assert listed["base"]["is_global"] and not listed["hello"]["is_global"]


def test_only_changed_steps_are_run_again(blastcell, hello, tmp_path):
    copy = shutil.copytree(EXAMPLES / "template", tmp_path / "copy")
    file = copy / "hello.toml"
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert blastcell.json("template", "build", file)["generation"] == hello["generation"]

    file.write_bytes(file.read_bytes().replace(b'name = "hello"', b'name = "hello2"'))
    (copy / "site/index.html").write_text(str(tmp_path))
    lines = blastcell("template", "build", file).stderr.splitlines()
    assert "hello2: installing hello (cached)" in lines
    assert "hello2: copying site" in lines
    blastcell("template", "rm", "hello2")


def test_a_failed_step_names_its_line_and_keeps_the_old_generation(blastcell, hello, tmp_path):
    failed = build(blastcell, tmp_path, status=2, name="hello", setup="echo oh no >&2; exit 7")
    assert "t.toml:2: setup: ended with status 7: oh no" in failed.stderr
    failed = build(blastcell, tmp_path, status=2, name="hello", start="no-such", ready="false")
    assert "t.toml:2: start: ended with status 127" in failed.stderr
    failed = build(blastcell, tmp_path, status=3, name="hello", setup="echo c >/proc/sysrq-trigger")
    assert "t.toml:2: setup: the guest has stopped (Kernel panic" in failed.stderr
    assert hello["generation"] in blastcell.line("template", "ls")


def test_removing_a_parent_does_not_harm_its_child(own, tmp_path):
    build(own, tmp_path, name="parent", env={"A": "1", "B": "1"}, setup="echo $A >/made")
    build(own, tmp_path, name="child", template="parent", env={"B": "2"})
    own("template", "rm", "parent")
    own("gc")
    own("stop")
    assert (
        own.line("run", "--template", "child", "--", "sh", "-c", "echo $(cat /made)$A$B") == "112"
    )
    assert "no template parent" in own("run", "--template", "parent", "true", status=None).stderr


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"name": "base"}, "is the name of a built-in template"),
        ({"name": "a", "template": "nope"}, "t.toml:2: template: there is no template nope"),
        ({"name": "a", "copy": {"gone": "/x"}}, "t.toml:2: copy.gone: gone does not exist"),
    ],
)
def test_mistakes_are_refused(blastcell, tmp_path, keys, message):
    assert message in build(blastcell, tmp_path, status=2, **keys).stderr
