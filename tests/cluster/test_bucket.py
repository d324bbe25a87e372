"""What is written to the bucket, as one that keeps every version of an object records it."""

import hashlib
import os
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor


def test_equal_chunks_are_written_once(bare):
    def bucket(method, query, body=b""):
        return bare.s3.call(method, query, body, bucket="versioned").decode()

    bucket("PUT", "")
    enable = b"<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>"
    bucket("PUT", "?versioning=", enable)
    bare.file.write_text(bare.file.read_text().replace('bucket = "lab"', 'bucket = "versioned"'))
    api, _ = bare.serve()
    files = f"/v1/uploads/{api.call('POST', '/v1/uploads').json['id']}/files"
    chunk = os.urandom(256 << 10)

    def send(count):
        return api.call("PUT", f"{files}?name={count}", chunk * count).status

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(send, (64, 65, 66))) == [200] * 3
    writes = Counter(re.findall("<Key>(.*?)<", bucket("GET", "?versions=")))
    assert writes[f"{bare.name}/chunks/{hashlib.sha256(chunk).hexdigest()}"] == 1
