"""Telnet servers, and the logins that their command lines give away."""

import re
from collections.abc import Iterator

from ..elf import MAGIC
from ..tree import Tree
from . import Finding, startup

COMMAND = re.compile(
    r"(?:^|&&|\|\||;|\bthen\b|\belse\b)[ \t]*(?:(?:exec|nohup|busybox|service_start)[ \t]+)?"
    r"(?:/[\w/]*/)?u?telnetd(?=[\s&;]|$)(?![ \t]*[=(])([^\n;&|]*)",
    re.MULTILINE,
)
IN_PROGRAM = re.compile(rb"\0(?:/[\w/]*/)?u?telnetd( [-&][ -~]{0,200})\0")
LOGIN = re.compile(r"-u\s+[\"']?([^\s:\"']+):([^\s\"']+)")
SHELL = re.compile(r"-l\s*[\"']?(?:/\w+)*/a?sh\b")
MAX_SCRIPT = 1 << 20


def _expand(word: str, script: str, tree: Tree) -> str:
    """A variable that the script sets to a text, or to the content of a file."""
    variable = re.fullmatch(r"\$\{?(\w+)\}?", word)
    setting = variable and re.search(rf"^\s*{variable[1]}=(.+)", script, re.MULTILINE)
    if not setting:
        return word
    file = re.search(r"cat\s+(/[\w./-]+)", setting[1])
    return (tree.text(file[1]).strip()[:100] or word) if file else setting[1].strip("\"' ")


def _judge(path: str, arguments: str, script: str, tree: Tree, title: str) -> Finding:
    if login := LOGIN.search(arguments):
        detail = f"It is {login[1]}:{_expand(login[2], script, tree)}"
        return Finding("telnet_login", "high", "Telnet has a fixed login", path, detail)
    if SHELL.search(arguments):
        return Finding("telnet", "high", "Telnet gives a shell with no login", path)
    return Finding("telnet", "medium", title, path)


def examine(tree: Tree) -> Iterator[Finding]:
    services = list(startup.services(tree))
    at_boot = {tree.real_path(service.source) for service in services}
    seen = set()
    for path, entry in tree.files():
        if b"telnetd" not in entry.data:
            continue
        if entry.data.startswith(MAGIC):
            for call in IN_PROGRAM.finditer(entry.data):
                yield _judge(path, call[1].decode(), "", tree, "A program can start Telnet")
        elif len(entry.data) < MAX_SCRIPT and b"\0" not in entry.data:
            script = re.sub(r"(?m)(^|[ \t])#.*", "", entry.data.decode(errors="replace"))
            is_script = entry.data.startswith(b"#!") or path.endswith((".sh", "/profile", ".php"))
            title = "Telnet starts at boot" if path in at_boot else "A script can start Telnet"
            for command in COMMAND.finditer(script) if is_script or path in at_boot else []:
                seen.add(path)
                yield _judge(path, command[1], script, tree, title)
    for service in services:
        if "telnet" in service.name and tree.real_path(service.source) not in seen:
            yield _judge(service.source, service.command, "", tree, "Telnet starts at boot")
