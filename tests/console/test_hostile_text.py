"""What a sample chose stays text wherever it is shown. The other modules try a browser."""

import csv
import io
import re
from html.parser import HTMLParser

import pytest

from tests.support.server import serving

# Markup, a formula, a line of a log, and ways to clear, retitle and reverse a terminal.
HOSTILE = "=1+1,\"'><img src=x onerror=alert(1)>\x1b[2J\x1b]0;x\x07\u009b2J\u202e\r\nFORGED"
STEERING = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]|^FORGED", re.MULTILINE)

SAMPLE = f"""#!/usr/bin/python3
import os, socket, subprocess
text = {HOSTILE!r}
raw = text.encode()
subprocess.run(["/bin/echo", text])
with open(f"/tmp/{{text}}", "w") as script: script.write("#!/bin/sh\\n")
os.chmod(script.name, 0o755)
subprocess.run([script.name])
with socket.socket(type=socket.SOCK_DGRAM) as resolver:
    question = bytes([len(raw)]) + raw + b"\\7example\\0\\0\\1\\0\\1"
    resolver.sendto(b"\\0\\1\\1\\0\\0\\1" + bytes(6) + question, ("10.0.2.1", 53))
    resolver.recv(999)
with socket.create_connection(("192.0.2.1", 80)) as web:
    word = b"".join(raw.split())
    web.sendall(b"GET /@ HTTP/1.0\\r\\nHost: @\\r\\nUser-Agent: @\\r\\n\\r\\n".replace(b"@", word))
    web.recv(999)
"""


@pytest.fixture(scope="module")
def run(copy_home, tmp_path_factory):
    cli, folder = copy_home(), tmp_path_factory.mktemp("hostile")
    (folder / HOSTILE).write_text(SAMPLE)
    words = ("detonate", folder / HOSTILE, "--meta", f"from={HOSTILE}", "--timeout", 600)
    result = cli(*words, "--out", folder / "out", text=False)
    [job] = cli.json("job", "ls")
    return cli, job["id"], folder / "out", result


def test_the_terminal_and_the_logs(run):
    cli, job, _, result = run
    shown = [result.stdout, (cli.home / "audit.log").read_bytes()]
    shown += [cli("job", *words, text=False).stdout for words in (["ls"], ["show", job])]
    shown += [cli("job", "show", HOSTILE, status=2, text=False).stderr]
    for text in shown:
        assert b"=1+1" in text
    for text in [*shown, result.stderr, (cli.home / "server.log").read_bytes()]:
        assert not STEERING.search(text.decode()), text


def test_the_page(run):
    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert tag not in ("img", "script")
            assert not any(name.startswith("on") for name, _ in attributes)

    page = (run[2] / "report.html").read_bytes().decode()
    Reader().feed(page)
    assert page.count("onerror") > 5 and not re.search("[\x1b\x9b\u202e]", page)


def test_the_spreadsheet(run):
    text = (run[2] / "iocs.csv").read_bytes().decode()
    rows = list(csv.reader(io.StringIO(text, newline="")))
    cells = [cell for row in rows for cell in row]
    assert {len(row) for row in rows} == {6} and any("onerror" in cell for cell in cells)
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@")) or STEERING.search(cell)]


def test_a_browser_is_sent_nothing_that_can_run(run):
    cli, job, _, _ = run
    with serving(cli) as server:
        page = server.call("GET", f"/v1/jobs/{job}/page").headers["Content-Security-Policy"]
        assert page.startswith("default-src 'none'") and page.endswith("; sandbox")
        names = [file["escaped_name"] for file in server.call("GET", f"/v1/jobs/{job}/files").json]
        assert "report.html" in names
        assert server.call("GET", f"/v1/jobs/{job}/page?name=iocs.csv").status == 400
        for name in names:
            headers = server.call("GET", f"/v1/jobs/{job}/file?name={name}").headers
            assert headers["Content-Disposition"] == "attachment"
            assert headers["Content-Type"] == "application/octet-stream"
            assert headers["X-Content-Type-Options"] == "nosniff"
