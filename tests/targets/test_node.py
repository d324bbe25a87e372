from tests.support.recipes import results, run_triage, write

SERVER = """require("http").createServer((_, reply) => {
  let helper = "apart";
  try { helper = require("helper"); } catch {}
  reply.end(require("toy") + " " + helper);
}).listen(8080)"""


def test_a_service_on_a_package_and_a_peer_with_its_own(blastcell, registry, tmp_path):
    scripts = {"postinstall": "echo module.exports = \\'$(cat word)\\' >index.js"}
    registry.add_npm("toy", "1.0.0", {"word": "open"}, scripts=scripts)
    registry.add_npm("toy", "1.1.0", {"word": "shut"}, scripts=scripts)
    registry.add_npm("helper", "1.0.0", {"index.js": "module.exports = 'http://target:8080/'"})
    (tmp_path / "server.js").write_text(SERVER)
    (tmp_path / "poc.mjs").write_text(
        'import url from "helper";\nconsole.log(await (await fetch(url)).text());\n'
    )
    keys = {
        "id": "T",
        "purl": "pkg:npm/toy",
        "versions": "1.x",
        "poc": "poc.mjs",
        "command": "node {poc}",
    }
    keys |= {
        "attempts": 1,
        "peer": True,
        "requires": ["helper"],
        "oracle": {"output": "open apart"},
    }
    target = {
        "copy": {"server.js": "/opt/"},
        "start": "node /opt/server.js",
        "ready": "nc -z 127.0.0.1 8080",
    }
    report = run_triage(
        blastcell,
        write(tmp_path / "t.toml", **keys, target=target),
        tmp_path / "out",
        env=registry.env,
    )
    assert results(report) == {"1.0.0": "reproduced", "1.1.0": "not_reproduced"}
