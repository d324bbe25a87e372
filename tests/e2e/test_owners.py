"""What one key may do to what another made."""

import pytest

from tests.support import wait_for
from tests.support.recipes import write
from tests.support.server import serving


@pytest.fixture(scope="module")
def server(blastcell, copy_home):
    with serving(copy_home("persona")) as started:
        yield started


@pytest.fixture(scope="module")
def keys(server):
    roles = {"alice": "submit", "bob": "submit", "viewer": "read"}
    return {name: server.cli.line("key", "create", name, "--role", roles[name]) for name in roles}


@pytest.fixture
def as_key(server, keys):
    return lambda name: server.remote | {"BLASTCELL_API_KEY": keys[name]}


def routes_into_a_sandbox(server):
    paths = server.call("GET", "/openapi.json").json["paths"]
    return [
        (method.upper(), path)
        for path, methods in paths.items()
        for method, route in methods.items()
        if path.startswith(("/v1/sandboxes/{id}", "/v1/databases/{id}"))
        and route["x-role"] != "read"
    ]


def test_no_route_changes_or_enters_anothers_sandbox(server, keys):
    def create(name):
        return server.call("POST", "/v1/sandboxes", {}, key=keys[name]).json

    box, own = create("alice"), create("bob")["id"]
    assert box["owner"] == "alice"
    bodies = {"ports": {"port": 80}, "links": {"name": "x", "sandbox_id": own}}
    bodies["owner"] = {"owner": "bob"}
    routes = routes_into_a_sandbox(server)
    assert len(routes) > 25
    for method, path in routes:
        target = path.format(id=box["id"], port=80, name="x") + "?path=/etc/passwd"
        reply = server.call(method, target, bodies.get(path.split("/")[-1]), key=keys["bob"])
        assert (reply.status, reply.json["code"]) == (403, "forbidden"), (method, path)
    for path, body in {
        f"/v1/sandboxes/{own}/links": {"name": "x", "sandbox_id": box["id"]},
        "/v1/databases": {"sandbox_id": box["id"]},
    }.items():
        assert server.call("POST", path, body, key=keys["bob"]).status == 403
    assert server.call("GET", f"/v1/sandboxes/{box['id']}", key=keys["bob"]).status == 200
    for key in (keys["alice"], server.key):
        reply = server.call("POST", f"/v1/sandboxes/{box['id']}/exec", {"cmd": "true"}, key=key)
        assert reply.status == 200
    server.cli("sandbox", "rm", box["id"], own)


def test_snapshots_and_hibernated_sandboxes_keep_their_owner_until_given_away(server, as_key):
    cli = server.cli
    box = cli.line("sandbox", "create", env=as_key("alice"))
    snapshot = cli.line("sandbox", "snapshot", box, env=as_key("alice"))
    cli("sandbox", "hibernate", box, env=as_key("alice"))
    uses = [
        ("sandbox", "wake", box),
        ("sandbox", "create", "--snapshot", snapshot),
        ("snapshot", "export", snapshot, "/dev/null"),
        ("snapshot", "rm", snapshot),
    ]
    for words in uses:
        assert "belongs to alice" in cli(*words, env=as_key("bob"), status=2).stderr
    cli("snapshot", "chown", "bob", snapshot, env=as_key("bob"), status=2)
    assert "no key 'carol'" in cli("snapshot", "chown", "carol", snapshot, status=2).stderr
    cli("snapshot", "chown", "bob", snapshot)
    cli("sandbox", "chown", "bob", box)
    for words in uses:
        cli(*words, env=as_key("bob"))
    cli("sandbox", "rm", *(each["id"] for each in cli.json("sandbox", "ls")))


def test_only_its_owner_steers_a_job_and_entering_its_guest_marks_the_report(
    server, as_key, tmp_path, check_schema
):
    cli = server.cli
    (tmp_path / "s.sh").write_text("#!/bin/sh\nuntil [ -e /dev/shm/go ]; do sleep 1; done\n")
    flags = ("--real-sleeps", "--timeout", 600, "--detach")
    job = cli.line("detonate", tmp_path / "s.sh", *flags, env=as_key("alice"))
    wait_for(lambda: "process: " in cli.json("job", "show", job).get("progress", ""), 600)
    [guest] = cli.json("sandbox", "ls", "--meta", f"job={job}")
    assert guest["owner"] == "alice"
    for verb in ("cancel", "finish"):
        assert "belongs to alice" in cli("job", verb, job, env=as_key("bob"), status=2).stderr
    enter = ("sandbox", "exec", guest["id"], "--", "touch", "/dev/shm/go")
    assert "belongs to alice" in cli(*enter, env=as_key("bob"), status=None).stderr
    # Naming the job makes no sandbox one of its guests.
    decoy = cli.line("sandbox", "create", "--meta", f"job={job}", env=as_key("bob"))
    cli("sandbox", "rm", decoy, env=as_key("bob"))

    cli(*enter, env=as_key("alice"), status=None)
    report = check_schema(cli.json("job", "show", job, "--wait")["report"])
    assert (report["status"], report["verdict"]) == ("incomplete", "inconclusive")
    assert report["problems"] == [
        "a guest of this job was entered or changed while it ran, by alice"
    ]


def test_only_an_admin_builds_a_template(server, as_key, tmp_path):
    file = write(tmp_path / "t.toml", name="gold")
    refusal = server.cli("template", "build", file, env=as_key("alice"), status=2).stderr
    assert "needs the role admin" in refusal
    assert "gold" not in server.cli("template", "ls").stdout
    server.cli("template", "build", file, env=server.remote)


def test_passwords_are_the_owners_and_raw_evidence_is_not_for_readers(
    server, keys, as_key, tmp_path
):
    cli = server.cli
    (tmp_path / "s.sh").write_text("#!/bin/sh\necho payload >~/dropped\n")
    report = cli.json("detonate", tmp_path / "s.sh", "--password", "hunter2", env=as_key("alice"))
    job = f"/v1/jobs/{report['job']}"
    replay = f"/v1/jobs/{server.call('POST', f'{job}/replay', key=keys['alice']).json['id']}"
    for path in (job, replay):
        assert b"hunter2" in server.call("GET", path, key=keys["alice"]).body
        for name in ("bob", "viewer"):
            assert b"hunter2" not in server.call("GET", path, key=keys[name]).body
    assert server.call("POST", f"{job}/replay", key=keys["bob"]).status == 403

    [stored] = [file["stored"] for file in report["files"] if file["path"].endswith("/dropped")]
    for name in (stored, "dropped.zip"):
        assert server.call("GET", f"{job}/file?name={name}", key=keys["viewer"]).status == 403
        assert server.call("GET", f"{job}/file?name={name}", key=keys["bob"]).status == 200
    cli("job", "show", report["job"], "--out", tmp_path / "out", env=as_key("viewer"))
    written = {path.name for path in (tmp_path / "out").iterdir()}
    assert written >= {"report.json", "report.html", "iocs.csv"} and "files" not in written


def test_capes_routes_give_a_reader_no_password_and_no_sample(server, keys):
    form = (
        '--x\r\nContent-Disposition: form-data; name="file"; filename="s.sh"\r\n\r\n#!/bin/sh\ntrue'
        '\r\n--x\r\nContent-Disposition: form-data; name="options"\r\n\r\n'
        "user=root,password=hunter2\r\n--x--\r\n"
    )
    headers = {"Content-Type": "multipart/form-data; boundary=x"}
    created = server.call("POST", "/apiv2/tasks/create/file/", form, keys["alice"], headers).json
    [task] = created["data"]["task_ids"]

    def get(route):
        return server.call("GET", f"/apiv2/{route}/", key=keys["viewer"])

    assert get(f"tasks/view/{task}").json["data"]["options"] == "user=root"
    wait_for(lambda: get(f"tasks/status/{task}").json["data"] == "reported", 600)
    assert b"hunter2" not in get(f"tasks/get/report/{task}/json").body
    assert get(f"files/get/task/{task}").status == 403
    assert get(f"tasks/get/report/{task}/lite/zip").status == 403
