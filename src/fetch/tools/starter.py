"""starter.py POC PURL VERSIONS FILE OUT

Writes to OUT a triage file for a PoC, which will be saved as FILE. It goes by the PoC's text, and
never runs it. It prints what its reader has to check.
"""

import json
import os
import re
import shlex
import sys
from pathlib import Path

MAX_TEXT = 1 << 20
INTERPRETERS = {
    ".py": "python3",
    ".js": "node",
    ".mjs": "node",
    ".cjs": "node",
    ".sh": "bash",
    ".rb": "ruby",
    ".php": "php",
    ".pl": "perl",
}
# By a PoC's interpreter or compiler: its Debian package, and the registry that brings it anyway.
TOOLS = {
    "node": ("nodejs", "npm"),
    "ruby": ("ruby", ""),
    "php": ("php-cli", ""),
    "javac": ("default-jdk-headless", "maven"),
    "go": ("golang-go", "golang"),
    "g++": ("g++", ""),
    "gcc": ("g++", ""),
}
# A module's name need not be its package's, and a guess could fetch a stranger's.
PYTHON_PACKAGES = {
    "bs4": "beautifulsoup4",
    "yaml": "pyyaml",
    "PIL": "pillow",
    "jwt": "pyjwt",
    "pwn": "pwntools",
    "Crypto": "pycryptodome",
    "websocket": "websocket-client",
}
PYTHON_PACKAGES |= {
    name: name
    for name in (
        "aiohttp",
        "colorama",
        "cryptography",
        "flask",
        "httpx",
        "lxml",
        "paramiko",
        "requests",
        "rich",
        "termcolor",
        "urllib3",
        "websockets",
    )
}
NODE_PACKAGES = ("axios", "express", "form-data", "got", "node-fetch", "request", "undici", "ws")
SUCCESS = (
    r"(?i)\b(?:vulnerable|pwned|exploited|polluted|bypassed|exploit (?:succeeded|successful))\b"
)
DENIAL = r"(?i)\b(?:not|no|isn't|if|whether|checking|testing|may|might)\b|\?"


def main_file(poc: Path) -> Path:
    if not poc.is_dir():
        return poc
    programs = [
        each
        for each in sorted(poc.iterdir())
        if each.suffix in (*INTERPRETERS, ".java", ".go", ".c", ".cc", ".cpp", ".http")
    ]
    named = [
        each for each in programs if re.match("(?i)poc|exploit|main|index|run|repro", each.name)
    ]
    if len(named or programs) != 1:
        sys.exit("cannot tell which of its files to run; name that one poc")
    return (named or programs)[0]


def how_to_run(file: Path, text: str, path: str) -> dict[str, str]:
    """`path` stands for the file in a command."""
    suffix = file.suffix.lower()
    if re.match(r"\s*(\$ )?curl\s|\s*[A-Z]+ .+ HTTP/\d", text) and path == "{poc}":
        return {}
    if suffix == ".java":
        main = re.search(r"public\s+(?:final\s+)?class\s+(\w+)", text) or re.search(
            r"\bclass\s+(\w+)", text
        )
        package = re.search(r"(?m)^package\s+([\w.]+)", text)
        name = main[1] if main else file.stem
        copy = "" if name == file.stem else f"cp {path} {name}.java && "
        return {
            "build": f"{copy}javac -d . {name}.java",
            "command": f"java {package[1] + '.' if package else ''}{name}",
        }
    if compiler := {".go": "go build", ".c": "gcc -g", ".cc": "g++ -g", ".cpp": "g++ -g"}.get(
        suffix
    ):
        return {"build": f"{compiler} -o poc.bin {path}", "command": "./poc.bin"}
    shebang = re.match(r"#!.*\b(python|node|ruby|php|perl|bash|sh)[\d.]*\b", text)
    interpreter = INTERPRETERS.get(suffix) or (shebang and shebang[1].replace("python", "python3"))
    if interpreter:
        return {"command": f"{interpreter} {path}"}
    if text.startswith("\x7fELF"):
        return {"command": path}
    sys.exit("cannot tell how to run it; `triage init` without a PoC writes a file to fill in")


def requirements(text: str, keys: dict[str, str], purl: str) -> list[str]:
    words = " ".join(keys.values()).split()
    names = []
    if "python3" in words:
        lists = re.findall(r"(?m)^\s*(?:from\s+(\w+)|import\s+([\w., ]+))", text)
        modules = (
            part.strip().split(".")[0].split(" ")[0]
            for pair in lists
            for part in ",".join(pair).split(",")
        )
        names = [PYTHON_PACKAGES[module] for module in modules if module in PYTHON_PACKAGES]
    elif "node" in words:
        names = [
            name
            for name in NODE_PACKAGES
            if re.search(rf"""(require\(|from |import\()\s*["']{name}["']""", text)
        ]
    names = sorted(set(names) - {purl.rpartition("/")[2].lower()})
    for word in words:
        if word in TOOLS and not purl.startswith(f"pkg:{TOOLS[word][1]}/"):
            names.append("pkg:deb/debian/" + TOOLS[word][0])
    return names


def oracle_for(text: str) -> tuple[str, str] | None:
    """Only what the PoC itself takes for success."""
    code = re.sub(r"(?m)^\s*(#|//).*", "", text)
    printed = re.findall(r"(?im)(?:print\w*|echo|puts|console\.\w+|log\.\w+)\b(.*)", code)
    texts = (
        each[1]
        for line in printed
        for each in re.findall(r"""(["'`])(.*?)\1""", line) or [("", line)]
    )
    for message in texts:
        fixed = re.split(r"[{$%\\]", message)[0].strip()
        if (
            re.search(SUCCESS, fixed)
            and not re.search(DENIAL, fixed)
            and not fixed.endswith((":", "="))
        ):
            return "output", fixed
    markers = re.findall(r"""(?:touch["', ]+|(?<![\w<])>{1,2} ?)(/(?:var/)?tmp/[\w.-]+)""", code)
    markers = markers or re.findall(
        r"(?i)/tmp/(?:pwn|hit|hack|owned|poc|marker|proof|success)[\w.-]*", code
    )
    return ("file", markers[0]) if len(set(markers)) == 1 else None


def main() -> None:
    poc, purl, versions, file, out = Path(sys.argv[1]), *sys.argv[2:]
    program = main_file(poc)
    with program.open(encoding="utf-8-sig", errors="replace") as stream:
        text = stream.read(MAX_TEXT)
    run = how_to_run(program, text, shlex.quote("./" + program.name) if poc.is_dir() else "{poc}")
    keys: dict[str, object] = {
        "id": re.sub(r"[^\w.-]", "-", purl.rpartition("/")[2], flags=re.A)[:60] + "-1"
    }
    if cve := re.search(r"CVE-\d{4}-\d{4,7}", f"{poc} {text}".upper()):
        keys |= {"id": cve[0], "cve": cve[0]}
    is_list = not re.search(r"[<>=*\[(]|\.x", versions)
    keys |= {
        "purl": purl,
        "versions": re.split(r"[ ,]+", versions.strip()) if is_list else versions,
    }
    keys |= {"poc": os.path.relpath(poc, Path(file).parent), **run, "attempts": 3}
    if needed := requirements(text, run, purl):
        keys["requires"] = needed
    lines = [f"# Run with: blastcell triage {Path(file).name} --out evidence"]
    lines += [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in keys.items()]
    if not run or re.search(r"(localhost|127\.0\.0\.1):\d", text):
        lines += [
            "",
            "# [target]",
            "# install = true",
            '# start = "the command that serves it"',
            '# ready = "curl -s localhost:8080/"',
        ]
        print("the PoC seems to call a service; if it does not start that itself, fill in [target]")
    lines += ["", "[oracle]"]
    if oracle := oracle_for(text):
        lines.append(f"{oracle[0]} = {json.dumps(oracle[1], ensure_ascii=False)}")
        print("check that this shows success:", lines[-1])
    else:
        lines += [
            '# output = "what it prints when it works"',
            '# file = "/tmp/hit"',
            "# http_status = 500",
            "# crash = true",
        ]
        print("the PoC does not say what success looks like; fill in [oracle]")
    Path(out).write_text("\n".join(lines) + "\n")


main()
