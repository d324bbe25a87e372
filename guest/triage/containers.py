"""Runs a triage's target in Docker, as root in its guest.

load image/NAME|context       takes in the one download
build KIND FILE VERSION NAME=VALUE...
setup SCRIPT                  adds what it does to the only image
start asked|ports [SCRIPT]    runs the containers and prints their output, until one fails
ready                         succeeds once they are up
freeze                        keeps a container that ends from being started again
exists PATH                   prints a container that has it
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

HOME = Path("/var/triage")
DOWNLOAD, LAYER, PLAN = HOME / "download", HOME / "layer", HOME / "plan.json"
STARTED = Path("/run/containers.json")  # By id: the ports that must be open.
CONTEXT = Path("/opt/target")
CGROUPS = Path("/sys/fs/cgroup")
SHELL = HOME / "busybox"  # For an image that has no shell. It is /.lab in the container.
SHARED = ["/opt/poc", "/var/triage/sanitizers"]
USUAL_ENV = ["HOME=/tmp", "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"]
# How long an image that exposes no port may run before it is taken for one that serves nothing.
SILENT_SECONDS = 60
DIGEST = re.compile(r"(?::[\w.-]+)?@sha256:([0-9a-f]{64})")  # Only a pull gives an image one.
os.environ["PATH"] = "/usr/sbin:/usr/bin"


def docker(*words: str | Path, given: str | None = None) -> str:
    return subprocess.check_output(["docker", *words], input=given, text=True).strip()


def start_engine() -> None:
    """It is not one of the target's services, which a triage stops and starts."""
    (group := CGROUPS / "docker.slice").mkdir(exist_ok=True)
    if (group / "cgroup.procs").read_text():
        return
    script = f"echo $$ >{group}/cgroup.procs; exec dockerd >/var/log/docker.log 2>&1"
    engine = subprocess.Popen(
        ["sh", "-c", script], stdin=subprocess.DEVNULL, start_new_session=True
    )
    while subprocess.run(["docker", "ps"], capture_output=True, check=False).returncode != 0:
        if engine.poll() is not None:
            sys.exit("Docker does not start: " + Path("/var/log/docker.log").read_text()[-600:])
        time.sleep(1)


def load(name: str) -> None:
    if name == "context":
        CONTEXT.mkdir()
        subprocess.run(["tar", "-xmf", DOWNLOAD, "-C", CONTEXT], check=True)
    else:
        image = docker("load", "-qi", DOWNLOAD).rpartition(" ")[2]
        docker("tag", image, DIGEST.sub(r":\1", name.removeprefix("image/")))
    DOWNLOAD.unlink()


def compose(plan: dict[str, Any], *words: str) -> None:
    command = [
        "docker-compose",
        "--ansi=never",
        "-p",
        "target",
        "-f",
        CONTEXT / plan["file"],
        "-f",
        HOME / "override.json",
    ]
    env = os.environ | {"VERSION": plan["version"], "COMPOSE_HTTP_TIMEOUT": "1800"} | plan["env"]
    subprocess.run([*command, *words], env=env, check=True)


def adapt(file: Path) -> None:
    """Takes out what would have Docker ask a registry."""
    text = file.read_text("utf-8-sig", "surrogateescape")
    file.write_text(
        DIGEST.sub(r":\1", re.sub(r"(?im)^# *syntax *=.*\n", "", text)), errors="surrogateescape"
    )


def build_compose(plan: dict[str, Any]) -> None:
    import yaml  # type: ignore[import-untyped]

    adapt(file := CONTEXT / plan["file"])
    document = yaml.safe_load(file.read_bytes())
    if document.keys() & {"name", "version"}:  # This Compose knows no name, and needs no version.
        file.write_text(re.sub(r"(?m)^(name|version):.*", "", file.read_text()))
    for dockerfile in CONTEXT.rglob("*[Dd]ockerfile*"):
        if dockerfile.is_file():
            adapt(dockerfile)
    built = {
        name: {"build": {"network": "host"}}
        for name, service in document["services"].items()
        if "build" in service
    }
    (HOME / "override.json").write_text(json.dumps({"services": built}))
    if built:
        compose(plan, "build")


def add_layer(instructions: str, context: Path) -> None:
    docker(
        "build",
        "-q",
        "--network=host",
        "-t",
        "target",
        "-f-",
        context,
        given="FROM target\n" + instructions,
    )


def build(kind: str, file: str, version: str, *entries: str) -> None:
    env = dict(entry.split("=", 1) for entry in entries)
    PLAN.write_text(
        json.dumps(plan := {"kind": kind, "file": file, "version": version, "env": env})
    )
    os.environ |= {"DOCKER_BUILDKIT": "1", "BUILDKIT_PROGRESS": "plain"}
    if kind == "compose":
        return build_compose(plan)
    if kind == "dockerfile":
        adapt(CONTEXT / file)
        arguments = [f"--build-arg={entry}" for entry in (f"VERSION={version}", *entries)]
        docker("build", "--network=host", "-t", "target", *arguments, "-f", CONTEXT / file, CONTEXT)
    # A folder that is copied would give its mode to the image's own.
    if LAYER.exists():
        paths = (
            "/" + str(each.relative_to(LAYER))
            for each in sorted(LAYER.rglob("*"))
            if not each.is_dir()
        )
        box = docker("create", "target", "none")
        names = "".join(path[1:] + "\0" for path in paths).encode(errors="surrogateescape")
        archive = subprocess.check_output(["tar", "-cC", LAYER, "--null", "-T-"], input=names)
        subprocess.run(["docker", "cp", "-", box + ":/"], input=archive, check=True)
        command = json.loads(docker("inspect", "target"))[0]["Config"]["Cmd"]
        docker("commit", f"--change=CMD {json.dumps(command or [])}", box, "target")
        docker("rm", box)
    return None


def set_up(script: str) -> None:
    user = json.loads(docker("inspect", "target"))[0]["Config"]["User"] or "0"
    env = [f"{name}={value}" for name, value in json.loads(PLAN.read_text())["env"].items()]
    exports = "".join(f"export {shlex.quote(entry)}; " for entry in env)
    (empty := HOME / "empty").mkdir(exist_ok=True)
    add_layer(f"USER 0\nRUN {json.dumps(['sh', '-ec', exports + script])}\nUSER {user}\n", empty)


def process_of(container: str) -> str:
    """Empty once it has ended."""
    processes = CGROUPS / "docker" / container / "cgroup.procs"
    return processes.read_text().partition("\n")[0] if processes.exists() else ""


def open_ports(container: str) -> set[int]:
    if not (process := process_of(container)):
        return set()
    tables = (Path("/proc", process, "net", name) for name in ("tcp", "tcp6", "udp", "udp6"))
    rows = (
        line.split()
        for table in tables
        if table.exists()
        for line in table.read_text().splitlines()
    )
    # 0A is a TCP listener, and 07 a UDP socket. Docker's own resolver is on 127.0.0.11.
    return {
        int(row[1][-4:], 16)
        for row in rows
        if row[3] in ("0A", "07") and not row[1].startswith("0B00007F")
    }


def ports_of(info: dict[str, Any]) -> list[int]:
    """Those that are published, or else exposed."""
    ports = info["HostConfig"].get("PortBindings") or info["Config"].get("ExposedPorts") or {}
    return [int(port.partition("/")[0]) for port in ports]


def run_one(plan: dict[str, Any], script: str) -> str:
    if not SHELL.exists():
        SHELL.mkdir()
        shutil.copy("/bin/busybox", SHELL)
        for applet in subprocess.check_output(["busybox", "--list"], text=True).split():
            if applet != "busybox":
                (SHELL / applet).symlink_to("busybox")
    for folder in map(Path, SHARED):
        folder.mkdir(exist_ok=True)
        folder.chmod(0o1777)
    Path("/proc/sys/net/ipv4/ip_unprivileged_port_start").write_text("0")
    options = ["--network=host", "--no-healthcheck", f"--volume={SHELL}:/.lab:ro"]
    options += [f"--volume={folder}:{folder}" for folder in SHARED]
    options += [f"--env={name}={value}" for name, value in plan["env"].items()]
    if not script:
        return docker("run", "-d", *options, "target")
    return docker(
        "run",
        "-d",
        *options,
        "--entrypoint=/.lab/sh",
        "target",
        "-c",
        "PATH=$PATH:/.lab; " + script,
    )


def write_entrance(info: dict[str, Any]) -> None:
    """The script through which commands run in the only container, as descendants of the caller."""
    process = info["State"]["Pid"]
    root = Path(f"/proc/{process}/root")
    (link := HOME / "container-root").unlink(missing_ok=True)
    link.symlink_to(root)
    shell = next(
        (each for each in ("/usr/bin/bash", "/bin/bash") if os.path.lexists(f"{root}{each}")),
        "/.lab/sh",
    )
    env = [
        each + ":/.lab" if each.startswith("PATH=") else each
        for each in [*USUAL_ENV, *(info["Config"]["Env"] or [])]
    ]
    entry = f'/usr/bin/nsenter -t {process} -m -u -i -p -S "$1" -G "$2" --wdns="$3" {shell} -c "$4"'
    (HOME / "enter").write_text(f"#!/bin/sh\nexport {shlex.join(env)}\nexec {entry}\n")
    (HOME / "enter").chmod(0o755)


def serves(container: Any) -> bool:
    """For one that has not said so."""
    deadline = time.monotonic() + SILENT_SECONDS
    while process_of(container.id) and time.monotonic() < deadline:
        if open_ports(container.id):
            return True
        time.sleep(0.5)
    return False


def follow(containers: list[Any]) -> None:
    import threading

    def watch(container: Any) -> None:
        while True:
            for chunk in container.logs(stream=True, follow=True):
                sys.stdout.buffer.write(chunk)
                sys.stdout.flush()
            status = container.wait()["StatusCode"]
            container.reload()
            if container.attrs["HostConfig"]["RestartPolicy"]["Name"] in ("", "no"):
                break
            time.sleep(5)
        if status != 0:
            print(f"{container.name} ended with status {status}", flush=True)
            os._exit(status)

    for container in containers:
        threading.Thread(target=watch, args=[container]).start()


def start(readiness: str, script: str) -> None:
    import docker as api  # type: ignore[import-untyped]

    engine, plan = api.from_env(timeout=None), json.loads(PLAN.read_text())
    if plan["kind"] == "compose":
        compose(plan, "up", "-d", "--no-build")
        containers = engine.containers.list(all=True)
        if script:
            subprocess.Popen(["bash", "-c", script], cwd=(CONTEXT / plan["file"]).parent)
    else:
        config = engine.images.get("target").attrs["Config"]
        is_service = bool(script or config.get("ExposedPorts") or readiness == "asked")
        has_command = script or config.get("Entrypoint") or config.get("Cmd")
        containers = [engine.containers.get(run_one(plan, script))] if has_command else []
        if not containers or not (is_service or serves(containers[0])):
            for container in containers:
                container.remove(force=True)
            write_entrance(engine.containers.get(run_one(plan, "exec /.lab/sleep 999999999")).attrs)
            STARTED.write_text(json.dumps({each.id: [] for each in engine.containers.list()}))
            return
        write_entrance(containers[0].attrs)
    follow(containers)
    for container in containers:
        while container.attrs["State"].get("Health", {}).get("Status", "healthy") != "healthy":
            time.sleep(2)
            container.reload()
    # A `start` of the user's need not open the image's ports.
    is_known = readiness == "ports" and not (script and plan["kind"] != "compose")
    STARTED.write_text(
        json.dumps({each.id: ports_of(each.attrs) if is_known else [] for each in containers})
    )


def check_ready() -> None:
    if not STARTED.exists():
        sys.exit("the containers have not started")
    for container, ports in json.loads(STARTED.read_text()).items():
        if ports and not open_ports(container) & {*ports}:
            sys.exit(f"a container has none of its ports open: {ports}")


def find(path: str) -> None:
    containers = json.loads(STARTED.read_text())
    roots = [
        (each, os.open(f"/proc/{process}/root", os.O_RDONLY))
        for each in containers
        if (process := process_of(each))
    ]
    for container, root in roots:
        os.fchdir(root)
        os.chroot(".")
        if os.path.lexists(path):
            print(container)


def main() -> None:
    action, *words = sys.argv[1:]
    if action not in ("ready", "exists"):
        start_engine()
    if action == "freeze":
        docker("update", "--restart=no", *json.loads(STARTED.read_text()))
        return
    actions: dict[str, Any] = {
        "load": load,
        "build": build,
        "setup": set_up,
        "start": start,
        "ready": check_ready,
        "exists": find,
    }
    actions[action](*words)


try:
    main()
except subprocess.CalledProcessError as error:
    sys.exit(f"{error.cmd[0]} ended with status {error.returncode}")
