"""What is written to the bucket, as one that keeps every version of an object records it."""

import hashlib
import os
import re
import subprocess
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor


def serve_with_versions(cluster, *names):
    """Returns the servers, and a function that counts the writes of a chunk."""

    def bucket(method, query, body=b""):
        return cluster.s3.call(method, query, body, bucket=cluster.name).decode()

    def writes(chunk):
        keys = Counter(re.findall("<Key>(.*?)<", bucket("GET", "?versions=")))
        return keys[f"{cluster.name}/chunks/{hashlib.sha256(chunk).hexdigest()}"]

    bucket("PUT", "")
    enable = b"<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>"
    bucket("PUT", "?versioning=", enable)
    settings = cluster.file.read_text().replace('bucket = "lab"', f'bucket = "{cluster.name}"')
    cluster.file.write_text(settings)
    return [cluster.serve(name)[0] for name in names], writes


def test_equal_chunks_are_written_once(bare):
    [api], writes = serve_with_versions(bare, "api")
    files = f"/v1/uploads/{api.call('POST', '/v1/uploads').json['id']}/files"
    chunk = os.urandom(256 << 10)

    def send(count):
        return api.call("PUT", f"{files}?name={count}", chunk * count).status

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(send, (64, 65, 66))) == [200] * 3
    assert writes(chunk) == 1


def test_two_hosts_write_one_chunk_at_once(bare):
    servers, writes = serve_with_versions(bare, "api", "second")
    chunks = [os.urandom(256 << 10) for _ in range(16)]
    content = b'name = "never-built"\n', b"".join(chunks * 2)
    together = threading.Barrier(len(servers))

    def submit(api):
        upload = api.call("POST", "/v1/uploads").json["id"]
        for name, data in zip(("t.toml", "data"), content, strict=True):
            together.wait()
            assert api.call("PUT", f"/v1/uploads/{upload}/files?name={name}", data).status == 200
        request = {"kind": "template", "upload": upload, "options": {"file": "t.toml"}}
        return api.call("POST", "/v1/jobs", request).json["id"]

    with ThreadPoolExecutor() as pool:
        jobs = list(pool.map(submit, servers))
    counts = {writes(chunk) for chunk in chunks}
    assert 2 in counts and counts <= {1, 2}, "they did not meet, or wrote more than once each"
    # What one of them wrote is still needed when its own job has gone.
    bare.cli("job", "cancel", jobs[0])
    bare.cli("job", "rm", jobs[0])
    bare.cli("gc")
    for chunk in chunks:
        key = f"{bare.name}/chunks/{hashlib.sha256(chunk).hexdigest()}"
        stored = bare.s3.call("GET", key, bucket=bare.name)
        assert subprocess.check_output(["zstd", "-d"], input=stored) == chunk
