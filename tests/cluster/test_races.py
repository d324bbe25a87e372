"""Servers that write the same record at once, on a replicated stream."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from tests.support.cluster import Cluster
from tests.support.engines import Nats


def test_every_write_of_a_race_lands_once(s3, certificate, tmp_path):
    with ExitStack() as stack:
        nats = Nats(tmp_path, certificate, count=3)
        stack.callback(nats.stop)
        (tmp_path / "cluster").mkdir()
        cluster = Cluster(tmp_path / "cluster", nats, s3, "race")
        stack.callback(cluster.stop)
        servers = [cluster.serve(name)[0] for name in ("api", "second")]
        (tmp_path / "t.toml").write_text('name = "never-built"\n')
        job = cluster.submit_template(tmp_path / "t.toml")
        cluster.cli("job", "cancel", job)

        def add_note(n):
            reply = servers[n % 2].call("POST", f"/v1/jobs/{job}/review", {"note": str(n)})
            return reply.json.get("error")

        with ThreadPoolExecutor(4) as pool:
            assert set(pool.map(add_note, range(100))) == {None}
        notes = cluster.job(job)["review"]["notes"]
        assert sorted(int(note["text"]) for note in notes) == list(range(100))
