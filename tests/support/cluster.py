"""A cluster of real processes. Each worker has a network namespace of its own."""

import json
import sqlite3
import subprocess
from contextlib import closing
from dataclasses import dataclass

from blastcell import Client

from tests.support import BINARY, wait_for
from tests.support.cli import Cli
from tests.support.server import Server
from tests.support.wire import Wire


def cluster_file(nats, s3, name, top="", s3_extra=""):
    servers = json.dumps([f"tls://127.0.0.1:{node.port}" for node in nats.nodes])
    return f"""name = "{name}"
{top}
[nats]
servers = {servers}
user = "lab"
password = "{nats.password}"
ca = "{nats.certificate}"

[s3]
endpoint = "https://127.0.0.1:{s3.port}"
bucket = "lab"
access_key = "lab"
secret_key = "{s3.secret}"
ca = "{s3.certificate}"
{s3_extra}
"""


def keep_templates(cli, *names):
    """Slims a single host's state folder down to these templates, so that it is quick to import."""
    cli("stop")
    with closing(sqlite3.connect(cli.home / "store.db")) as store, store:
        marks = ",".join("?" * len(names))
        store.execute(f"DELETE FROM records WHERE kind='template' AND id NOT IN ({marks})", names)
        store.execute(
            "DELETE FROM records WHERE kind = 'sandbox' OR "
            "(kind = 'snapshot' AND json_extract(body, '$.keeper') != 'template')"
        )
    cli("gc")


@dataclass
class Worker:
    name: str
    process: subprocess.Popen
    wire: Wire
    cli: Cli

    def kill(self):
        self.process.kill()
        self.process.wait(60)


class Cluster:
    def __init__(self, folder, nats, s3, name, lease=10, patience=20):
        self.folder, self.nats, self.s3, self.name = folder, nats, s3, name
        self.lease, self.patience = lease, patience
        self.file = self._write("cluster.toml")
        self.workers = {}
        self.processes = []
        self.key = None

    def _write(self, name, top=""):
        top += f"\nlease = {self.lease}"
        text = cluster_file(self.nats, self.s3, self.name, top, f"patience = {self.patience}")
        (self.folder / name).touch(0o600)
        (self.folder / name).write_text(text)
        return self.folder / name

    def _start(self, name, words, cli, **options):
        with (self.folder / f"{name}.log").open("a") as log:
            process = subprocess.Popen(
                words, env=cli.env, stdout=subprocess.PIPE, stderr=log, **options
            )
        self.processes.append(process)
        return process

    def _first_line(self, name, process):
        line = process.stdout.readline()
        assert line and b'"error"' not in line, self.log(name)
        return json.loads(line)

    def start(self, name, words, cli):
        """Waits for its first line of JSON, and returns that."""
        return self._first_line(name, self._start(name, words, cli))

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def serve(self, name="api"):
        """Returns the server and its process. The first one is also `self.cli`'s."""
        local = Cli(self.folder / name)
        words = [BINARY, "serve", "--json", "--cluster", self.file, "--listen", "127.0.0.1:0"]
        process = self._start(name, words, local)
        url = self._first_line(name, process)["url"]
        if self.key:
            return Server(local, url, self.key), process
        self.key = local.line("key", "create", "tests")
        self.api = Server(local, url, self.key)
        self.cli = Cli(self.folder / "client", **self.api.remote)
        self.client = Client(environment=self.cli.env)
        return self.api, process

    def worker(self, name, *options, top="", slots=2):
        """Starts it, unless it runs. A new name has a cold cache."""
        if name in self.workers and self.workers[name].process.poll() is None:
            return self.workers[name]
        cli = Cli(self.folder / name, BLASTCELL_JOBS=str(slots), BLASTCELL_SLOTS="0")
        wire = Wire([*(node.port for node in self.nats.nodes), self.s3.port])
        file = self._write(f"{name}.toml", top)
        words = wire.command(
            [BINARY, "worker", "--json", "--cluster", file, "--name", name, *options]
        )
        process = self._start(name, words, cli, pass_fds=[wire.theirs.fileno()])
        wire.connect()
        self._first_line(name, process)
        self.workers[name] = Worker(name, process, wire, cli)
        return self.workers[name]

    def only(self, *names):
        """Leaves just these workers running."""
        for name, worker in self.workers.items():
            worker.wire.mend()
            if name not in names and worker.process.poll() is None:
                worker.cli("stop")
                worker.process.wait(60)
        return [self.worker(name) for name in names]

    def fleet(self):
        return {worker["id"]: worker for worker in self.cli.json("workers")}

    def submit_template(self, file, **request):
        """The cheapest job that runs a guest."""
        upload = self.api.call("POST", "/v1/uploads").json["id"]
        self.api.call("PUT", f"/v1/uploads/{upload}/files?name=t.toml", file.read_bytes())
        request |= {"kind": "template", "upload": upload, "options": {"file": "t.toml"}}
        reply = self.api.call("POST", "/v1/jobs", request)
        assert reply.status == 201, reply.body
        return reply.json["id"]

    def job(self, job_id):
        return self.api.call("GET", f"/v1/jobs/{job_id}").json

    def until(self, job_id, *states, **members):
        def look():
            job = self.job(job_id)
            assert job["state"] in states or "finished_at" not in job, job
            return job["state"] in states and members.items() <= job.items() and job

        return wait_for(look, 400, f"{job_id} to be {states} {members}")

    def guests_of(self, worker):
        """The processes of its sandboxes, once it has one."""

        def pids():
            return [pid for box in worker.cli.json("sandbox", "ls") for pid in box["pids"]]

        return wait_for(pids, 300)

    def stop(self):
        for process in self.processes:
            process.kill()
            process.wait(60)
            process.stdout.close()
