"""load.py import|commands|call FOLDER

Uses the Python package whose .dist-info folder is FOLDER in the user's site, or is the `newest`.
`import` imports its top modules, and `commands` runs its commands. `call` calls the functions and
classes of those modules, and then imports its other modules.
"""

import contextlib
import csv
import functools
import importlib
import os
import re
import signal
import site
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

SITE = Path(site.getusersitepackages())
MAX_COMMANDS = 20
COMMAND_SECONDS = 120
ARGUMENT = "test value"  # With a space, so that no function can take it for a host.
CALL_SECONDS = 10
BUDGET_SECONDS = 15  # Of processor time: for the calls, and again for the other modules.
NO_LIBRARY = re.compile(r"(^|\.)(tests?|testing|conftest|docs?|examples?|setup|__main__)(\.|$)")


def modules_in(files: list[str]) -> list[str]:
    """The shallowest first."""
    paths = (re.sub(r"^[^/]+\.data/p\w+lib/", "", file) for file in files)
    found = (re.fullmatch(r"([\w/]+?)(/__init__)?\.(py|pyc|([\w-]+\.)?so)", path) for path in paths)
    names = {match[1].replace("/", ".") for match in found if match}
    wanted = [name for name in names if not NO_LIBRARY.search(name)] or names
    return sorted(wanted, key=lambda name: (name.count("."), name))


def tops_of(modules: list[str]) -> list[str]:
    """Those within no other. In a namespace package they lie deeper."""
    tops: list[str] = []
    for name in modules:
        if not any(name.startswith(top + ".") for top in tops):
            tops.append(name)
    # A name with an underscore in front, or a hash, is a part that the others load.
    return [name for name in tops if not re.match(r"_|\d", name)] or tops


def interrupt(_signal: int, _frame: object) -> None:
    raise TimeoutError


def attempt_each(tasks: list[Callable[[], object]], what: str, seconds: float) -> None:
    end, done, own = time.process_time() + BUDGET_SECONDS, 0, os.getpid()
    for task in tasks:
        if time.process_time() > end:
            break
        done += 1
        with contextlib.suppress(BaseException):
            signal.signal(signal.SIGPROF, interrupt)
            signal.signal(signal.SIGALRM, interrupt)
            signal.setitimer(signal.ITIMER_PROF, seconds)
            signal.alarm(COMMAND_SECONDS)
            try:
                task()
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)
                signal.alarm(0)
        if os.getpid() != own:
            os._exit(0)
    os.write(1, f"\n{what} {done} of {len(tasks)}\n".encode())


def calls_of(names: list[str]) -> Iterator[Callable[[], object]]:
    import inspect

    for name in names:
        with contextlib.suppress(BaseException):
            for key, value in list(vars(importlib.import_module(name)).items()):
                owner = str(getattr(value, "__module__", "")).partition(".")[0]
                if key.startswith("_") or not callable(value) or owner != name.partition(".")[0]:
                    continue
                with contextlib.suppress(ValueError, TypeError):
                    needed = [
                        ARGUMENT
                        for one in inspect.signature(value).parameters.values()
                        if one.default is one.empty and one.kind <= one.POSITIONAL_OR_KEYWORD
                    ]
                    yield functools.partial(value, *needed)


def run_commands(info: Path, files: list[str]) -> None:
    import importlib.metadata
    import subprocess

    entries = importlib.metadata.Distribution.at(info).entry_points
    commands = {
        entry.name: [
            *("python3", "-B", "-c"),
            f"import sys, {entry.module} as m; sys.argv[0] = {entry.name!r}; m.{entry.attr}()",
        ]
        for entry in entries
        if entry.group in ("console_scripts", "gui_scripts")
    }
    for file in files:
        if re.search(r"^[^/]+\.data/scripts/|\.\./bin/", file):
            script = SITE / file
            script.chmod(0o755)
            prefix = ["python3", "-B"] if script.read_bytes().startswith(b"#!python") else []
            commands.setdefault(script.name, [*prefix, str(script)])
    for argv in [*commands.values()][:MAX_COMMANDS]:
        subprocess.run(["timeout", "-k1", str(COMMAND_SECONDS), *argv], check=False)
    print(f"ran {min(len(commands), MAX_COMMANDS)} of {len(commands)} commands")


def main() -> None:
    mode, folder = sys.argv[1:]
    sys.argv[:], sys.path[0] = ["main.py"], os.getcwd()
    installed = sorted(SITE.glob("*.dist-info"), key=os.path.getmtime)
    if not installed:
        sys.exit("the package was not installed")
    info = installed[-1] if folder == "newest" else SITE / folder
    files = [row[0] for row in csv.reader((info / "RECORD").read_text().splitlines()) if row]
    modules = modules_in(files)
    if mode == "commands":
        run_commands(info, files)
    elif mode == "import":
        with contextlib.ExitStack() as imports:  # One that fails does not stop the others.
            for name in tops_of(modules):
                imports.callback(importlib.import_module, name)
    else:
        attempt_each([*calls_of(tops_of(modules))], "functions and classes called:", CALL_SECONDS)
        rest = [name for name in modules if name not in sys.modules]
        tasks: list[Callable[[], object]] = [
            functools.partial(importlib.import_module, name) for name in rest
        ]
        attempt_each(tasks, "other modules imported:", BUDGET_SECONDS)


main()
