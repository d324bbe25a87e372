"""Requests generated from the OpenAPI document, and replies checked against it."""

import subprocess

from tests.support.server import serving

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
    "negative_data_rejection",
]
# Calls that end the server, the key or the sandbox under test, or that stream without end.
LEFT_OUT = "server/stop|/keys/|/events|/logs|/pause|/hibernate|/lifecycle|/databases|/links"


def schemathesis(server, tools, folder, *options):
    command = [tools / "venv/bin/schemathesis", "run", f"{server.url}/openapi.json"]
    command += ["--header", f"Authorization: Bearer {server.key}", "--checks", ",".join(CHECKS)]
    command += ["--max-examples", "5", "--seed", "1", "--request-timeout", "300", "--no-color"]
    command += ["--suppress-health-check", "all", "--exclude-path-regex", LEFT_OUT, *options]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout[-20000:] + result.stderr


def test_routes_without_a_guest(empty, tools, tmp_path):
    with serving(empty, "--rate", 100_000) as server:
        options = ["--phases", "coverage,fuzzing", "--exclude-name", "POST /v1/sandboxes"]
        # Given a name from the list of templates, the export would bake that template.
        (tmp_path / "schemathesis.toml").write_text(
            '[[operations]]\ninclude-name = "GET /v1/templates/{name}/export"\n'
            'parameters = { name = "absent" }\n'
        )
        schemathesis(server, tools, tmp_path, *options)


def test_routes_of_a_live_sandbox(server, tools, tmp_path):
    box = server.call("POST", "/v1/sandboxes", {"ttl_seconds": 3600}).json["id"]
    (tmp_path / "schemathesis.toml").write_text(f'[parameters]\n"path.id" = "{box}"\n')
    options = ["--phases", "fuzzing", "--include-path-regex", "^/v1/sandboxes/"]
    # Generated counts exceed the host, and each such fork would queue for 20 seconds.
    for verb in ("fork", "fork-tree"):
        options += ["--exclude-path", f"/v1/sandboxes/{{id}}/{verb}"]
    schemathesis(server, tools, tmp_path, *options, "--exclude-method", "DELETE")
    assert (
        server.call("POST", f"/v1/sandboxes/{box}/exec", {"cmd": "echo ok"}).json["stdout"]
        == "ok\n"
    )
