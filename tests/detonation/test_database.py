from tests.support.detonation import signatures

# The guest has no PostgreSQL client, so the specimen speaks the protocol itself.
SPECIMEN = rb"""#!/usr/bin/python3
import socket, struct
host, port, database, user, password = open("/home/user/.pgpass").read().strip().split(":")
wire = socket.create_connection((host, int(port))).makefile("rwb")
def ask(kind, body, last):
    wire.write(kind + struct.pack(">I", len(body) + 4) + body)
    wire.flush()
    while True:
        kind, size = struct.unpack(">cI", wire.read(5))
        body = wire.read(size - 4)
        if kind == b"D":
            print(body[6:].decode())
        if kind == last:
            return
ask(b"", f"\0\3\0\0user\0{user}\0database\0{database}\0\0".encode(), b"R")
ask(b"p", password.encode() + b"\0", b"Z")
ask(b"Q", b"SELECT count(*) FROM customers\0", b"Z")
"""


def test_the_decoy_databases_queries_join_the_report(detonate, blastcell):
    report = detonate(SPECIMEN, "--database")
    assert (report["status"], report["run"]["stdout"]) == ("complete", "500\n")
    [query] = report["network"]["queries"]
    assert (query["user"], query["text"]) == ("shop", "SELECT count(*) FROM customers")
    assert query["text"] in (detonate.out / "report.html").read_text()
    assert signatures(report) == {"credential-read"}
    assert report["files"] == []
    assert [ioc["context"] for ioc in report["iocs"]] == ["the sample"]
    assert report["job"] not in blastcell("--json", "sandbox", "ls").stdout
