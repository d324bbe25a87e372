"""Gems, JAR files, desktop entries, PHP scripts and documents."""

import gzip
import os
import re
import shlex
import tempfile
import urllib.parse
from pathlib import Path

from plan import DRIVERS, HOME, PYTHON, Phase, Plan, folder_name, untar

GEMS = HOME / ".gem"
USUAL_PARAMETERS = ("cmd", "c", "command", "exec", "x", "0", "1")


def plan_gem(sample: Path) -> Plan:
    untar(sample, folder := Path(tempfile.mkdtemp()), 0)
    untar(folder / "data.tar.gz", folder / "data", 0)
    text = gzip.decompress((folder / "metadata.gz").read_bytes()).decode(errors="replace")

    def find(pattern: str) -> str:
        match = re.search(pattern, text, re.M)
        return match[1] if match else ""

    plan = Plan(find(r"^name: ['\"]?([^'\"\n]+)"), find(r"^version:.*\n\s+version: '?([^'\n]+)"))
    plan.search_for_ci(folder / "data")
    stock = {file.stem.rpartition("-")[0] for file in Path("/usr/lib/ruby/gems").rglob("*.gemspec")}
    for name, kind in re.findall(r"(?s)Gem::Dependency\n\s+name: (\S+).*?type: :(\w+)", text):
        if kind == "runtime" and name not in stock:
            plan.lack(name)
    sample.rename(gem := sample.with_name(folder_name(plan.name) + ".gem"))
    env = [f"GEM_HOME={GEMS}"]
    install = ["gem", "install", "--local", "--force", "--no-document", str(gem)]
    load = ["ruby", str(DRIVERS / "load.rb"), str(GEMS)]
    plan.phases += [Phase("install", install, env=env, builds=True), Phase("import", load, env=env)]
    names = find(r"^executables:\n((?:- .*\n)+)").replace("- ", "").split()
    plan.add_commands({name: [str(GEMS / "bin" / name)] for name in names}, env)
    return plan


def plan_jar(sample: Path) -> Plan:
    return Plan(phases=[Phase("run", ["java", "-jar", str(sample)], str(sample.parent))])


def plan_desktop(sample: Path) -> Plan:
    """As the Desktop Entry Specification reads each Exec key, with no file to open."""
    plan = Plan()
    escapes = {"s": " ", "n": "\n", "t": "\t", "r": "\r", "\\": "\\"}
    codes = {"%": "%", "k": str(sample)}
    for number, line in enumerate(re.findall(r"(?m)^\s*Exec\s*=\s*(.+)", sample.read_text())):
        text = re.sub(r"\\([sntr\\])", lambda match: escapes[match[1]], line)
        # Within quotes these two are escaped, which shlex does not undo.
        words = shlex.split(re.sub(r"\\(.)", lambda m: m[1] if m[1] in "$`" else m[0], text))
        argv = [re.sub("%([%fFuUick])", lambda m: codes.get(m[1], ""), word) for word in words]
        name = f"action {number}" if number else "open"
        plan.phases.append(Phase(name, [word for word in argv if word], str(sample.parent)))
    for link in re.findall(r"(?m)^\s*URL\S*\s*=\s*(.+)", sample.read_text()):
        plan.leave_out(link, "the lab follows no link")
    return plan


def plan_php(sample: Path) -> Plan:
    """Each parameter that it may read is given the lab's command, for a shell and then for PHP."""
    text = sample.read_text(errors="replace")
    names = [*re.findall(r"""\$_\w+\s*\[\s*["']?(\w+)["']?\s*\]""", text), *USUAL_PARAMETERS]
    command = os.environ["MARKED_COMMAND"]
    requests = []
    for value in (command, f"system('{command}');"):
        pairs = [f"{name}={urllib.parse.quote(value)}" for name in [*dict.fromkeys(names)][:50]]
        query = "&".join(pairs)
        variables = {
            **{name: value for name in names[:50] if name.startswith("HTTP_")},
            "HTTP_HOST": "www.corp.example",
            "HTTP_COOKIE": "; ".join(pairs),
            "REDIRECT_STATUS": 200,
            "REQUEST_METHOD": "POST",
            "REMOTE_ADDR": "203.0.113.9",
            "SCRIPT_FILENAME": sample,
            "QUERY_STRING": query,
            "CONTENT_TYPE": "application/x-www-form-urlencoded",
            "CONTENT_LENGTH": len(query),
        }
        words = [f"{name}={value}" for name, value in variables.items()]
        requests.append(f"echo {shlex.quote(query)} | " + shlex.join(["env", *words, "php-cgi"]))
    folder = str(sample.parent)
    return Plan(
        phases=[
            Phase("run", ["php", "-d", "short_open_tag=1", str(sample)], folder),
            Phase("request", ["sh", "-c", "\n".join(requests)], folder, probes=True),
        ]
    )


def plan_office(sample: Path) -> Plan:
    return Plan(phases=[Phase("open", [*PYTHON, str(DRIVERS / "office.py"), str(sample)])])
