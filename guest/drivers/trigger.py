"""trigger prepare|run PATH... -- PROGRAM...

Runs what the system would later run because of each PATH, all at once. It stands in for the timer,
boot, login, update or new interpreter that a file waits for. The user also starts each PROGRAM,
which may be a menu entry or a Python module.

`prepare` comes first, and is not traced. It has systemd load the units without their conditions.
"""

import os
import pwd
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

# A shell command, and the account that runs it.
Job = tuple[str, str]


class Unit(NamedTuple):
    name: str
    user: int | None  # Whose own systemd has it.


USER = 1000
UNIT = r"/systemd/(?:.*/)?([^/.][^/]*?)(?<!@)\.(service|timer|path|socket)(\.d/[^/]+)?$"
PROFILES = r"/\.(bash\w+|profile)$|^/etc/(profile|bash\.bashrc$)"
PROGRAMS = (
    r"^/etc/(cron\.\w+ly|update-motd\.d|network/if-\w+\.d)/|^/etc/rc\.local$|-generators/"
    r"|/dispatcher\.d/|/hooks/[^/.]+$|/\.?s?bin/[^/]+$"
)
SCRIPTS = r"/\.ssh/rc$|^/etc/ssh/sshrc$|/atjobs/a|/\.(z(sh)?\w+|x(session|initrc|profile))$"
# Files with commands in them: the pattern of the path, and that of each command.
SETTINGS = {
    r"\.desktop$": r"^Exec=(.+)",
    r"^/etc/apt/": r'(?:Invoke|Pre-Install-Pkgs)[^"]*"([^"]+)"',
    r"ssh/(ssh_)?config": r"(?i)^\s*(?:Local|Proxy|KnownHosts)Command[\s=]+(.+)",
    r"/udev/rules\.d/": r'RUN\+?="([^"%$]+)"',
    r"/modprobe\.d/": r"^install\s+\S+\s+(.+)",
    r"/\.?gitconfig$": r"^\s*(?:pager|editor|fsmonitor|sshCommand)\s*=\s*(.+)",
    r"/core_pattern$": r"^\|([^%\n]+)",
}
RPM_REMOVAL = """tag() { rpm --dbpath=/var/lib/rpm -qa --qf "%|$1?{%{$1}}|"; }
for name in PREUN POSTUN; do
  text=$(tag $name) file=/var/tmp/rpm-tmp.$name
  [ -z "$text" ] || { printf '%s\\n' "$text" >$file; $(tag ${name}PROG) $file 0; rm $file; }
done"""


def find(pattern: str, path: str) -> list[tuple[str, ...]]:
    """The groups of each match in a file."""
    if not os.path.isfile(path):
        return []
    with open(path, errors="surrogateescape") as file:
        text = file.read(1 << 20).replace("\0", "")
    return [match.groups("") for match in re.finditer(pattern, text, re.MULTILINE)]


def cron_jobs(path: str) -> Iterator[Job]:
    """Those that cron itself would not start within the hour."""
    for when, rest in find(r"^[ \t]*(@\w+|[\d*]\S*(?:[ \t]+\S+){4})[ \t]+(\S.*)", path):
        if when == "@hourly" or when.split()[1:] == ["*"] * 4:
            continue
        if path.startswith("/var/"):
            yield rest, os.path.basename(path)
        elif len(words := rest.split(maxsplit=1)) == 2:
            yield words[1], words[0]


def login(path: str) -> str:
    """A login, the use of each new alias and function, and a logout."""
    defined = r"^\s*(?:alias\s+([\w.-]+)=|(?:function\s+)?([a-z][\w.-]*)\s*\(\))"
    new = set(find(defined, path)) - set(find(defined, "/etc/skel/" + os.path.basename(path)))
    uses = [*sorted(map("".join, new)), 'eval "$PROMPT_COMMAND"', "exit"]
    return "bash -lic " + shlex.quote("\n".join(uses))


def owner_of(path: str) -> str:
    return "user" if path.startswith("/home/") or os.lstat(path).st_uid else "root"


def unit_of(path: str) -> Unit | None:
    """What a timer or a path unit would start, and otherwise the unit itself."""
    if re.search(r"^/etc/rc[2-5S]\.d/S", path):
        return Unit(os.path.basename(os.path.realpath(path)).removesuffix(".sh") + ".service", None)
    # One that a package ships is at rest until it is enabled, which makes a link in /etc.
    if not (found := re.search(UNIT, path)) or (path.startswith("/usr/") and not found[3]):
        return None
    name = f"{found[1]}.{found[2]}"
    if found[2] in ("timer", "path"):
        name = next(iter(find(r"^\s*Unit\s*=\s*([\w@.:-]+)", path)), (found[1] + ".service",))[0]
    if "/user/" not in path:
        return Unit(name, None)
    return Unit(name, 0 if path.startswith(("/root/", "/run/user/0/")) else USER)


def systemctl(user: int | None, *words: str) -> Job:
    if user is None:
        return "exec " + shlex.join(["systemctl", *words]), "root"
    command = shlex.join(["systemctl", "--user", *words])
    return f"XDG_RUNTIME_DIR=/run/user/{user} exec {command}", pwd.getpwuid(user).pw_name


def prepare(units: set[Unit]) -> None:
    for user in {unit.user for unit in units}:
        if user is not None:
            subprocess.run(["systemctl", "start", f"user@{user}"], check=False)
        folder = "/run/systemd/system" if user is None else f"/run/user/{user}/systemd/user"
        for name in (unit.name for unit in units if unit.user == user):
            file = Path(f"{folder}.control/{name}.d/conditions.conf")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text("[Unit]\nConditionPathExists=\nAssertPathExists=\n")  # Clears all.
        start(*systemctl(user, "daemon-reload"))
        os.wait()


def later_scripts(stem: str) -> str:
    """What dpkg runs for a package's own triggers, and then at its removal. Its files stay."""
    interests = " ".join(name for (name,) in find(r"^\s*interest\S*\s+(\S+)", stem + ".triggers"))
    calls = [["postinst", "triggered", interests]] if interests else []
    calls += [["prerm", "remove"], ["postrm", "remove"]]
    package, _, arch = os.path.basename(stem).partition(":")
    variables = [f"DPKG_MAINTSCRIPT_PACKAGE={package}", f"DPKG_MAINTSCRIPT_ARCH={arch or 'all'}"]
    lines = [shlex.join(["export", "DPKG_ROOT=", "DPKG_ADMINDIR=/var/lib/dpkg", *variables])]
    lines += (
        f"DPKG_MAINTSCRIPT_NAME={name} " + shlex.join([f"{stem}.{name}", *words])
        for name, *words in calls
        if os.path.isfile(f"{stem}.{name}")
    )
    return "\n".join(lines)


def uses_of(program: str) -> list[str]:
    if module := re.search(r"^(.*-packages)/(\w+)(/__init__)?\.py$", program):
        return [shlex.join(["env", "-C", module[1], "python3", "-Bc", "import " + module[2]])]
    if program.endswith(".desktop"):
        return [re.sub(r" %\w", "", line) for (line,) in find(r"^Exec=(.+)", program)]
    return [shlex.quote(program)] if os.access(program, os.X_OK) else []


def jobs_of(path: str) -> Iterator[Job]:
    account = owner_of(path)
    if re.search(r"^/etc/(crontab$|cron\.d/)|/crontabs/", path):
        yield from cron_jobs(path)
    elif path.startswith("/var/lib/dpkg/info/"):
        yield later_scripts(os.path.splitext(path)[0]), "root"
    elif path.startswith("/var/lib/rpm/"):
        yield RPM_REMOVAL, "root"
    elif unit := unit_of(path):
        yield systemctl(unit.user, "restart", "--", unit.name)
    elif re.search(PROFILES, path):
        yield login(path), "root" if path.startswith("/root/") else "user"
    elif re.search(r"\.pth$|customize\.py$", path):
        yield "python3 -c pass", account
    elif re.search(SCRIPTS, path):
        yield shlex.join(["sh", path]), account
    elif re.search(PROGRAMS, path) and os.access(path, os.X_OK):
        yield shlex.quote(path), account
    for where, command in SETTINGS.items():
        if re.search(where, path):
            yield from ((line, account) for (line,) in find(command, path))


def start(command: str, account: str) -> None:
    if os.fork():
        return
    try:
        user = pwd.getpwnam(account)
        os.setsid()
        os.initgroups(account, user.pw_gid)
        os.setgid(user.pw_gid)
        os.setuid(user.pw_uid)
        os.chdir(user.pw_dir if os.path.isdir(user.pw_dir) else "/")
        variables = {"HOME": user.pw_dir, "USER": account, "LOGNAME": account}
        os.execve("/bin/sh", ["sh", "-c", command], os.environ | variables)
    finally:
        os._exit(1)


split = sys.argv.index("--")
files = [*filter(os.path.isfile, sys.argv[2:split])]
if sys.argv[1] == "prepare":
    prepare({unit for path in files if (unit := unit_of(path))})
    sys.exit()
jobs = [job for path in files for job in jobs_of(path)]
programs = filter(os.path.isfile, sys.argv[split + 1 :])
jobs += [("cd /tmp; exec " + use, "user") for program in programs for use in uses_of(program)]
for job in dict.fromkeys(jobs):
    start(*job)
