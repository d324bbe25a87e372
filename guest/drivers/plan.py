"""The phases in which a victim would run a sample, as src/jobs/detonate/phases.cc reads them."""

import json
import re
import shlex
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

DRIVERS = Path(__file__).parent
HOME = Path("/home/user")
PROJECT = HOME / "project"
DEPENDENCIES = Path("/var/tmp/dependencies")
PYTHON = ["python3", "-B"]
MAX_COMMANDS = 20
# Names that only a build server sets, and the ways to ask for the variable CI.
ASKS_FOR_CI = (
    r"GITHUB_(ACTIONS|RUN_ID|WORKFLOW)|GITLAB_CI|JENKINS_(URL|HOME)|CIRCLECI|BUILDKITE|TF_BUILD"
    r"|RUNNER_OS|CODEBUILD_|env\.CI\b|(env|ENV|environ|get)[[(].CI.[]),]|\$\{?CI\b"
)


@dataclass
class Phase:
    name: str
    argv: list[str]
    cwd: str = str(PROJECT)
    env: list[str] = field(default_factory=list)
    builds: bool = False
    probes: bool = False


@dataclass
class Plan:
    name: str = ""
    version: str = ""
    phases: list[Phase] = field(default_factory=list)
    not_run: list[dict[str, str]] = field(default_factory=list)
    looks_for_ci: bool = False

    def leave_out(self, what: str, why: str) -> None:
        self.not_run.append({"what": what[:200], "why": why})

    def lack(self, dependency: str) -> None:
        self.leave_out("the dependency " + dependency, "it did not come with the package")

    def search_for_ci(self, *paths: Path) -> None:
        skip = ["--exclude-dir=node_modules", "--exclude=*.md", "--exclude=*.y*ml"]
        found = subprocess.run(["grep", "-rqE", *skip, ASKS_FOR_CI, *paths], check=False)
        self.looks_for_ci = found.returncode == 0

    def add_commands(self, commands: dict[str, list[str]], env: list[str]) -> None:
        """Each runs without arguments. One that serves is stopped after two minutes."""
        for name in [*commands][MAX_COMMANDS:]:
            self.leave_out("the command " + name, f"only {MAX_COMMANDS} commands are run")
        lines = [shlex.join(["timeout", "-k1", "120", *argv]) for argv in commands.values()]
        if lines:
            script = "\n".join(lines[:MAX_COMMANDS])
            self.phases.append(Phase("commands", ["sh", "-c", script], env=env, probes=True))


def untar(archive: Path, folder: Path, strip: int = 1) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    options = [f"--strip-components={strip}", "--delay-directory-restore", "-m"]
    subprocess.run(["tar", "-xf", archive, "-C", folder, *options], check=True)
    # Some archives have folders that nobody may enter.
    subprocess.run(["chmod", "-R", "u+rwX", folder], check=True)


def read_json(path: Path) -> dict[str, object]:
    return mapping(json.loads(path.read_bytes()))


def mapping(value: object) -> dict[str, object]:
    return value if isinstance(value, dict) else {}


def folder_name(name: str) -> str:
    """A package's name as a path that stays in its folder."""
    return name if re.fullmatch(r"(@[\w-][\w.-]*/)?[\w-][\w.-]*", name) else "package"
