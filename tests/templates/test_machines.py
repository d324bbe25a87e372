"""Templates that change the machine or its root."""

import gzip
import hashlib
import io
import json
import shutil
import subprocess
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support import BUILD, CACHE, wait_for
from tests.support.recipes import build, results, run_triage, write_triage
from tests.support.server import serving


def shell(cli, template, script):
    return cli.line("run", "--template", template, "--", "sh", "-c", script)


def tar(entries):
    """Bytes make a file, and a text makes a link."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in entries.items():
            info = tarfile.TarInfo(name)
            info.mode = 0o755
            if isinstance(content, str):
                info.type, info.linkname, content = tarfile.SYMTYPE, content, b""
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return buffer.getvalue()


@pytest.fixture(scope="module")
def small_root(blastcell):
    """Busybox and its libraries, taken from `base`."""
    libraries = ["lib/x86_64-linux-gnu/libc.so.6", "lib/x86_64-linux-gnu/libresolv.so.2"]
    paths = ["bin/busybox", "lib64/ld-linux-x86-64.so.2", *libraries]
    files = {path: blastcell("run", "--", "cat", "/" + path, text=False).stdout for path in paths}
    applets = ("sh", "cat", "chmod", "id", "ls", "mkdir")
    return files | {f"bin/{name}": "busybox" for name in applets}


def test_cpus_memory_and_disk_and_the_parents_service(blastcell, tmp_path):
    build(blastcell, tmp_path, name="served", start="sleep 9999", ready="pidof sleep")
    sizes = {"cpus": 2, "memory": "1 GiB", "disk": "6 GiB"}
    build(blastcell, tmp_path, name="big", template="served", **sizes)
    script = "nproc; free -m | awk 'NR==2{print $2}'; df -m / | awk 'NR==2{print $2}'; pidof sleep"
    cpus, memory, disk, _ = map(int, shell(blastcell, "big", script).split())
    assert cpus == 2 and 900 < memory <= 1024 and 5800 < disk <= 6144
    build(blastcell, tmp_path, name="small", template="big", disk=2048)
    assert int(shell(blastcell, "small", script).split()[2]) == disk


def test_a_kernel_may_patch_itself_while_several_cpus_boot(blastcell, tmp_path):
    """A parent's service starts within its child's boot. Each write here patches the scheduler."""
    patch = """[ $(nproc) = 1 ] && exit
        (while :; do echo; done | cat >/dev/null) &
        for n in $(seq 500); do echo $((n % 2)) >/proc/sys/kernel/sched_schedstats; done
        kill $!; echo $n >/patched"""
    build(blastcell, tmp_path, name="patcher", start="sleep 9999", ready=patch, ready_timeout=600)
    build(blastcell, tmp_path, name="patched", template="patcher", cpus=2)
    assert shell(blastcell, "patched", "cat /patched") == "500"


def test_an_older_debian_kernel(blastcell, tmp_path):
    build(blastcell, tmp_path, name="old", kernel="linux-image-cloud-amd64")
    assert shell(blastcell, "old", "modprobe veth && uname -r").startswith("6.1.")


def test_a_kernel_package_file_and_a_bzimage(blastcell, tmp_path):
    shutil.copy(max(BUILD.glob("kernel-package/*.deb")), tmp_path / "kernel.deb")
    build(blastcell, tmp_path, name="packaged", kernel="kernel.deb")
    assert shell(blastcell, "packaged", "modprobe veth && uname -r").startswith("6.1.")
    subprocess.run(["dpkg-deb", "-x", "kernel.deb", "tree"], cwd=tmp_path, check=True)
    [image] = tmp_path.glob("tree/boot/vmlinuz-*")
    build(blastcell, tmp_path, name="bare", template="packaged", kernel=str(image))
    assert "vmlinuz-" + shell(blastcell, "bare", "uname -r") == image.name


def test_a_triage_of_two_kernels(blastcell, tmp_path):
    file = write_triage(
        tmp_path,
        "uname -r | grep -q '^6.1[.]' && echo >/tmp/hit",
        versions=["cloud-amd64", "6.12-cloud-amd64"],
        target={
            "kernel": "linux-image-{version}",
            "version": "uname -r | sed 's/[.][0-9]*+deb12//'",  # As the packages are named.
            "cpus": 1,
        },
    )
    assert results(run_triage(blastcell, file, tmp_path / "out")) == {
        "cloud-amd64": "reproduced",
        "6.12-cloud-amd64": "not_reproduced",
    }


def test_a_kernel_file_is_unpacked_in_a_guest(blastcell, tmp_path):
    parts = CACHE / "parts"
    release = shell(blastcell, "base", "uname -r")
    kernel = next(
        each for each in parts.glob("kernel-*") if (each / "release").read_text() == release
    )
    content = (kernel / "vmlinux").read_bytes()
    (tmp_path / "vmlinux").write_bytes(
        content.replace(b"SMP PREEMPT_DYNAMIC De", b"SMP PREEMPT_DYNAMIC My")
    )
    build(blastcell, tmp_path, name="mine", kernel="vmlinux")
    assert "Mybian" in shell(blastcell, "mine", "uname -v")
    refused = build(blastcell, tmp_path, status=2, name="mine", kernel="t.toml")
    assert "t.toml:2: kernel: ended with status 1: it is not a Debian kernel" in refused.stderr


def test_a_root_tarball_through_the_api(blastcell, small_root):
    content = gzip.compress(tar(small_root | {"etc/motd": b"mine"}))
    body = b"".join(
        b'--edge\r\nContent-Disposition: form-data; name="%s"\r\n\r\n%s\r\n' % part
        for part in [(b"name", b"tiny"), (b"size_mb", b"512"), (b"rootfs", content)]
    )
    headers = {"Content-Type": "multipart/form-data; boundary=edge"}
    with serving(blastcell) as server:
        assert server.call("POST", "/v1/templates/build", body, headers=headers).status == 400
        begun = server.call("POST", "/v1/templates/build", body + b"--edge--", headers=headers)
        path = "/v1/templates/builds/" + begun.json["id"]
        wait_for(lambda: server.call("GET", path).json["status"] in ("done", "failed"), 1800)
        assert server.call("GET", path).json["error"] == ""
        assert server.call("GET", "/v1/templates/tiny").json["memory_mb"] == 512
        assert server.call("DELETE", "/v1/templates/base").status == 403
        assert server.call("GET", "/v1/templates/nope").status == 404
    said = shell(blastcell, "tiny", "cat /etc/motd; id -u user; ls /usr/bin 2>/dev/null; true")
    assert said == "mine1000"


def image(layout, layers):
    files = {}

    def add(content):
        digest = hashlib.sha256(content).hexdigest()
        files[f"blobs/sha256/{digest}"] = content
        return {"digest": f"sha256:{digest}"}

    config = add(json.dumps({"architecture": "amd64", "config": {"Env": ["FROM=image"]}}).encode())
    blobs = [add(layer) for layer in layers]
    if layout == "docker":
        config, *blobs = files
        return tar(
            files | {"manifest.json": json.dumps([{"Config": config, "Layers": blobs}]).encode()}
        )
    manifest = add(json.dumps({"config": config, "layers": blobs}).encode())
    return tar(files | {"index.json": json.dumps({"manifests": [manifest]}).encode()})


@pytest.mark.parametrize(("layout", "into"), [("docker", "/"), ("oci", "/srv/app")])
def test_an_image_with_whiteouts(blastcell, tmp_path, small_root, layout, into):
    lower = small_root | {"d/gone": b"", "d/stays": b"", "o/hidden": b"", "link": "/d"}
    upper = {"d/.wh.gone": b"", "o/new": b"", "o/.wh..wh..opq": b"", "link/through": b""}
    packed = subprocess.run(["zstd"], input=tar(upper), capture_output=True, check=True).stdout
    (tmp_path / "image.tar").write_bytes(image(layout, [gzip.compress(tar(lower)), packed]))
    build(blastcell, tmp_path, name=layout, image="image.tar", into=into)
    said = shell(blastcell, layout, f"cd {into}; echo d/* o/* $FROM")
    assert said == "d/stays d/through o/new" + (" image" if into == "/" else "")


def test_a_triage_of_two_images(blastcell, tmp_path, small_root):
    for version in ("1", "2"):
        layer = tar(small_root | {"etc/release": version.encode()})
        (tmp_path / f"{version}.tar").write_bytes(image("oci", [layer]))
    keys = {"versions": ["1", "2"], "command": "sh {poc}"}
    target = {"image": "{version}.tar", "version": "cat /etc/release", "cpus": 1}
    file = write_triage(
        tmp_path, "[ $(cat /etc/release) = 2 ] || echo >/tmp/hit", target=target, **keys
    )
    report = run_triage(blastcell, file, tmp_path / "out")
    assert results(report) == {"1": "reproduced", "2": "not_reproduced"}


def test_a_damaged_archive_is_refused(blastcell, tmp_path, small_root):
    (tmp_path / "root.tgz").write_bytes(gzip.compress(tar(small_root))[:100_000])
    refused = build(blastcell, tmp_path, status=2, name="cut", rootfs="root.tgz")
    assert "t.toml:2: rootfs: ended with status 1: it is not a whole tar" in refused.stderr


def test_a_build_gets_no_made_up_answers(blastcell, tmp_path):
    failed = build(blastcell, tmp_path, status=2, name="a", setup="curl -m 20 http://a.example/")
    assert "t.toml:2: setup: ended with status" in failed.stderr


def test_a_build_reaches_what_it_allows_and_its_sandboxes_do_not(copy_home, tmp_path):
    cli = copy_home(BLASTCELL_OPEN_RANGES="127.0.0.1/32")
    (tmp_path / "real").write_text("the real thing")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        allow = f"localhost:{server.server_port}"
        # The guest asks its resolver, as it would for any name but this one.
        fetch = f"curl -sS --connect-to ::$(dig +short localhost): {allow}/real"
        build(cli, tmp_path, name="online", allow=allow, setup=fetch + " >/fetched")
        said = shell(cli, "online", f"cat /fetched; {fetch} 2>&1; true")
        server.shutdown()
    assert said.startswith("the real thing") and said.count("the real thing") == 1
