"""Template files and triage files, written and run in one call."""

import json

from tests.support import ROOT
from tests.support.schemas import validate

EXAMPLES = ROOT / "examples"


def toml(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{json.dumps(k)} = {toml(v)}" for k, v in value.items()) + " }"
    return json.dumps(value)


def write(file, **keys):
    file.write_text("".join(f"{key} = {toml(value)}\n" for key, value in keys.items()))
    return file


def build(cli, folder, status=0, **keys):
    return cli("template", "build", write(folder / "t.toml", **keys), status=status)


def write_triage(folder, script, **keys):
    """A triage of the bash `script`: two attempts on one version, unless `keys` say otherwise.

    If the target has no program of its own, it gets one that does whatever the script says.
    """
    (folder / "poc.sh").write_text(script + "\n")
    defaults = {"id": "T-1", "poc": "poc.sh", "command": "bash {poc}", "versions": ["1"]}
    defaults |= {"attempts": 2, "trace": False, "target": {}, "oracle": {"file": "/tmp/hit"}}
    target = keys.get("target", {})
    if not target.keys() & {"copy", "start", "image", "rootfs"} and "command" not in keys:
        (folder / "obey").write_text('exec bash "$@"\n')
        env = {"VERSION": "{version}"} | target.get("env", {})
        keys["target"] = target | {"copy": {"obey": "/opt/obey"}, "env": env}
        defaults |= {"command": "bash /opt/obey {poc}", "absent": False}
    return write(folder / "triage.toml", **defaults | keys)


def run_triage(cli, file, out, *options, **settings):
    return validate(cli.json("triage", file, "--out", out, *options, **settings))


def triage(cli, folder, script, **keys):
    """The entry of the only version. Evidence is in folder/out."""
    [version] = run_triage(cli, write_triage(folder, script, **keys), folder / "out")["versions"]
    return version


def evidence(out, attempt):
    return {file["name"]: (out / file["path"]).read_bytes() for file in attempt["files"]}


def results(report):
    return {version["version"]: version["result"] for version in report["versions"]}


def ranges(report):
    return [(each["introduced"], each["fixed"]) for each in report["ranges"]]
