"""A PoC that is an HTTP request, and the oracle for an answer's status."""

import pytest

from tests.support.recipes import results, run_triage, write

PAGES = {
    "1": '#!/bin/sh\n[ "$(cat)" != a=bc ] || echo Status: 500 Failed\necho; echo HTTP/1.1 404 no\n',
    "2": "#!/bin/sh\necho; echo HTTP/1.1 500 no\n",
}
REQUEST = "POST /cgi-bin/a HTTP/2\nHost: staging.example\nContent-Length: 99\n\na=bc\n"
PYTHON = """import http.client
peer = http.client.HTTPConnection("localhost", 8080)
peer.request("POST", "/cgi-bin/a", "a=bc")
peer.getresponse().read()"""


@pytest.mark.parametrize(
    ("poc", "keys"),
    [
        (REQUEST, {}),
        (REQUEST, {"peer": True}),
        ("$ curl -s localhost:8080/cgi-bin/a \\\r\n  -d a=bc\r\n", {}),
        (PYTHON, {"command": "python3 {poc}"}),
    ],
    ids=["request", "from a peer", "curl line", "python"],
)
def test_the_status_of_the_answer(blastcell, tmp_path, poc, keys):
    for version, text in PAGES.items():
        (tmp_path / version).write_text(text)
        (tmp_path / version).chmod(0o755)
    (tmp_path / "poc.txt").write_text(poc)
    target = {"cpus": 1, "copy": {"{version}": "/srv/cgi-bin/a"}}
    target |= {
        "start": "busybox httpd -f -p 8080 -h /srv",
        "ready": "curl -sf localhost:8080/cgi-bin/a",
    }
    keys |= {"id": "T", "poc": "poc.txt", "versions": ["1", "2"], "attempts": 1, "trace": False}
    file = write(tmp_path / "t.toml", **keys, target=target, oracle={"http_status": 500})
    assert results(run_triage(blastcell, file, tmp_path / "out")) == {
        "1": "reproduced",
        "2": "not_reproduced",
    }
    if "command" in keys:  # Evidence is downloaded without the execute bit that the page needs.
        again = run_triage(blastcell, tmp_path / "out/inputs/t.toml", tmp_path / "again")
        assert results(again)["1"] == "reproduced"
