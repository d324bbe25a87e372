"""The image, in rootless Podman on a minimal Debian 12, with the commands of the manual."""

import json

import pytest

from tests.install.jobs import JOBS, follow_tutorial
from tests.install.machine import running
from tests.support import BUILD

pytestmark = pytest.mark.timeout(3600)

BARE = "podman run --rm --network none --userns keep-id --user $(id -u):$(id -g) -e BLASTCELL_ACCEL"
RUN = f"""{BARE} --device /dev/net/tun --cap-drop ALL --security-opt no-new-privileges \
  -v blastcell:/var/lib/blastcell -v "$PWD:/work" """
FILTER = "--security-opt seccomp=seccomp.json"
DROPPER = "/usr/share/doc/blastcell/examples/dropper.sh"
# What Docker's default filter keeps from a container without CAP_SYS_ADMIN.
DOCKER_DENIES = (
    "unshare setns mount umount2 open_tree mount_setattr move_mount pivot_root sethostname"
)


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    shares = {"packages": BUILD / "packages"}
    with running("bookworm", tmp_path_factory.mktemp("machine"), shares) as started:
        started.install("podman podman-compose crun slirp4netns uidmap")
        # It has no systemd, and no cgroup that its user could write to.
        started("unshare --cgroup mount -t cgroup2 cgroup2 /sys/fs/cgroup", "root")
        started("""mkdir -p .config/containers
            printf '%s\n' '[containers]' 'cgroups = "disabled"' '[engine]' \
              'cgroup_manager = "cgroupfs"' 'events_logger = "none"' \
              >.config/containers/containers.conf
            printf '%s\n' '[storage]' 'driver = "overlay"' >.config/containers/storage.conf
            cp /mnt/packages/{seccomp.json,compose.yaml} .
            podman load -i /mnt/packages/*.oci.tar""")
        yield started


def findings(machine, command):
    report = json.loads(machine(f"{command} blastcell doctor --json || :"))
    return {check["name"]: check for check in report["checks"] if check["status"] != "ok"}


def filter_that_denies(machine, names, errno):
    profile = json.loads(machine("cat seccomp.json"))
    for rule in profile["syscalls"]:
        rule["names"] = [name for name in rule["names"] if name not in names]
    profile["syscalls"] = [rule for rule in profile["syscalls"] if rule["names"]]
    profile["syscalls"].append({"names": names, "action": "SCMP_ACT_ERRNO", "errnoRet": errno})
    machine(f"echo '{json.dumps(profile)}' >other.json")
    return "--security-opt seccomp=other.json"


def test_the_first_bake_installs_nothing_and_gives_a_whole_system(machine):
    check = "dpkg --audit; dpkg --verify git python3-pip python3-requests | grep -v /usr/share"
    check += "; systemctl is-active ssh"
    said = machine(f"{RUN} {FILTER} blastcell run --template persona -- sh -c '{check}' 2>baking")
    assert said == "active"
    assert "unpacking what their installation made" in machine("cat baking")
    assert "Setting up" not in machine("cat baking")


@pytest.mark.parametrize("job", JOBS)
def test_each_job_runs_with_one_device_and_no_capability(machine, job):
    """The image has the downloads of only the first."""
    run = f"{RUN} {FILTER}" + (" -v /mnt/cache:/var/cache/blastcell" if job != "detonate" else "")
    follow_tutorial(machine, job, f"{run} blastcell", run=f"{run} --entrypoint bash blastcell")


def test_doctor_names_what_the_container_lacks(machine):
    found = findings(machine, BARE)
    assert "sethostname" in found["system calls"]["detail"]
    assert "seccomp=seccomp.json" in found["system calls"]["fix"]
    for device in ("/dev/net/tun", "/dev/kvm", "/dev/fuse"):
        assert f"--device {device}" in found[device]["fix"]
    found = findings(machine, f"{RUN} {filter_that_denies(machine, DOCKER_DENIES.split(), 1)}")
    assert "unshare, setns, mount, umount2" in found["system calls"]["detail"]
    found = findings(machine, f"{RUN} {FILTER} --user 0:0")
    assert found["capabilities"]["detail"] == "root lacks SETUID, SETGID, SETFCAP, DAC_OVERRIDE"
    assert {check["status"] for check in findings(machine, f"{RUN} {FILTER}").values()} == {
        "warning"
    }


@pytest.mark.parametrize("name", ["move_mount", "pivot_root", "open_tree", "mount_setattr"])
def test_nothing_runs_without_a_call_that_a_jail_needs(machine, name):
    run = f"{RUN} {filter_that_denies(machine, [name], 1)}"
    assert findings(machine, run)["system calls"]["detail"] == f"a seccomp filter denies {name}"
    assert machine(f"{run} blastcell run -- echo ran || echo $?") == "125"


def test_a_filter_may_deny_that_clone3_exists(machine):
    run = f"{RUN} {filter_that_denies(machine, ['clone3'], 38)}"
    assert (
        json.loads(machine(f"{run} blastcell detonate --json {DROPPER}"))["verdict"] == "malicious"
    )


def test_root_needs_no_more_than_an_engines_default_capabilities(machine):
    run = (
        f"podman run --rm --network none --user 0 --device /dev/net/tun {FILTER} -e BLASTCELL_ACCEL"
    )
    assert machine(f"{run} blastcell run -- echo ran") == "ran"


def test_the_image_holds_nothing_of_the_host_that_built_it(machine):
    files = "/etc/apt/sources.list /etc/apt/sources.list.d /etc/apt/apt.conf.d"
    found = machine(f"{BARE} --entrypoint grep blastcell -rhE 'https?:|Check-Valid' {files}")
    assert found == "deb http://deb.debian.org/debian bookworm main"


def test_the_compose_file_serves_and_keeps_its_jobs(machine):
    compose = "podman-compose -p lab"
    socket = "/var/lib/blastcell/state/api.sock"
    wait = f"timeout 120 sh -c 'until podman exec lab_blastcell_1 ls {socket}; do sleep 1; done'"
    machine(f"{compose} up -d; {wait}")
    try:
        said = machine(f"{compose} exec -T blastcell blastcell key create soar --role submit")
        [key] = [line for line in said.splitlines() if line.startswith("bck_")]
        remote = f"-e BLASTCELL_API=http://127.0.0.1:8470 -e BLASTCELL_API_KEY={key}"
        client = f"podman run --rm --network host {remote} blastcell"
        report = json.loads(machine(f"{client} detonate --json {DROPPER}"))
        assert (report["status"], report["verdict"]) == ("complete", "malicious")
        machine(f"{compose} down; {compose} up -d; {wait}")
        assert report["job"] in machine(f"{client} job ls")
    finally:
        machine(f"{compose} down")
