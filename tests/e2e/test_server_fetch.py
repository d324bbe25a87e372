"""Packages that the server fetches for a client."""

from blastcell import Job

from tests.support.server import serving

TRIAGE = """id = "T-1"
versions = ["1.0.0"]
poc = "t.toml"
command = "true"
[oracle]
file = "/tmp/hit"
"""


def submit_triage(server, text):
    upload = server.call("POST", "/v1/uploads").json["id"]
    server.call("PUT", f"/v1/uploads/{upload}/files?name=t.toml", text.encode())
    job = {"kind": "triage", "upload": upload, "options": {"file": "t.toml"}, "fetch": True}
    return server.call("POST", "/v1/jobs", job)


def test_only_admins_reach_the_registry_unless_the_operator_says_so(own, registry):
    job = {"kind": "detonation", "package": "pkg:npm/missing"}
    key = own.line("key", "create", "analyst", "--role", "submit")
    with serving(own, env=registry.env) as server:
        assert not server.call("GET", "/v1/caller", key=key).json["may_fetch"]
        assert server.call("POST", "/v1/jobs", job, key).status == 403
        assert registry.requests == []
        assert "404" in server.call("POST", "/v1/jobs", job).json["error"]
    with serving(own, "--fetch", env=registry.env) as server:
        assert "404" in server.call("POST", "/v1/jobs", job, key).json["error"]


def test_a_package_becomes_the_sample_with_its_dependencies(own, registry):
    registry.add_npm("leaf", "1.0.0")
    registry.add_npm("toy", "1.0.0", dependencies={"leaf": "^1"})
    with serving(own, env=registry.env) as server:
        job = {"kind": "detonation", "package": "pkg:npm/toy"}
        queued = Job.get(server.call("POST", "/v1/jobs", job).json["id"], client=own.client())
        queued.cancel()
        record = server.call("GET", f"/v1/jobs/{queued.id}").json
    assert (record["label"], record["options"]) == ("pkg:npm/toy", {"name": "toy-1.0.0.tgz"})
    inputs = next(own.home.glob(f"jobs/{queued.id}/*/sample")).parent
    assert (inputs / "sample").read_bytes() == registry.pages["/toy/-/1.0.0.tgz"]
    kept = [file.read_bytes() for file in (inputs / "dependencies").rglob("*") if file.is_file()]
    assert registry.pages["/leaf/-/1.0.0.tgz"] in kept


def test_a_triage_gets_packages_but_no_host_that_its_file_names(own, registry):
    registry.add_npm("toy", "1.0.0")
    with serving(own, env=registry.env) as server:
        refused = submit_triage(server, f'{TRIAGE}[target]\ngit = "{registry.url}/toy.git"\n')
        assert "only from package registries" in refused.json["error"]
        assert registry.requests == []
        job = submit_triage(server, f'purl = "pkg:npm/toy"\n{TRIAGE}').json["id"]
        server.call("POST", f"/v1/jobs/{job}/cancel")
    kept = [file.read_bytes() for file in own.home.glob(f"jobs/{job}/*/.downloads/*")]
    assert registry.pages["/toy/-/1.0.0.tgz"] in kept
