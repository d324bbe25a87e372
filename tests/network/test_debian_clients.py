"""Clients that `base` lacks, the decoy database, and floods. Slow, since templates are baked."""

import json
from pathlib import Path

import pytest
from blastcell.errors import NotFoundError

from tests.support.network import create, having, only, run, traffic


@pytest.fixture(scope="module")
def template(blastcell):
    blastcell("template", "build", Path(__file__).parent / "clients.toml")
    return "network-clients"


@pytest.fixture
def box(client, template):
    with create(client, template=template, clock="2033-05-06T07:00") as made:
        yield made


def test_ntp_follows_the_guests_clock(box):
    answer = json.loads(run(box, "ntpdig -j -t 60 time.example"))
    assert answer["time"].startswith("2033-05-06")
    assert having(traffic(box)["connections"], name="time.example", service="ntp")


def test_irc_with_a_real_client(box):
    run(
        box,
        """KEY=sesame ii -s irc.example -n bot -k KEY -i /tmp/irc >/dev/null &
        cd /tmp; until grep -qs 'End of MOTD' irc/irc.example/out; do sleep 0.2; done
        echo '/j #ops' >irc/irc.example/in
        until grep -qs 'has joined' 'irc/irc.example/#ops/out'; do sleep 0.2; done
        echo /q >irc/irc.example/in; wait""",
    )
    report = traffic(box)
    only(report["irc"], nick="bot", channels=["#ops"])
    only(report["credentials"], service="irc", password="sesame")


@pytest.mark.parametrize("version", ["31", "311", "5"])
def test_mqtt_over_tls(box, version):
    options = f"-V {version} -h broker.example -p 8883 --capath /etc/ssl/certs -u mia -P pw -q 2"
    run(box, f"mosquitto_pub {options} -t a/b -m hello; mosquitto_sub {options} -t c/# -E")
    report = traffic(box)
    only(report["messages"], topic="a/b", text="hello")
    only(report["messages"], topic="c/#", text="SUBSCRIBE")
    assert len(having(report["connections"], service="mqtt", tls=True)) == 2


def test_the_decoy_database_answers_and_its_queries_are_reported(client, box):
    made = client.request("POST", "/v1/databases", {"sandbox_id": box.id, "label": "bait"})
    path = f"/v1/databases/{made['id']}"
    assert (made["status"], made["label"]) == ("running", "bait")
    assert client.request("GET", "/v1/databases") == {"items": [made], "count": 1}
    url = client.request("GET", f"{path}/connection")["connection_url"]

    query = "SELECT count(*) FROM customers WHERE email LIKE '%.example'"
    assert run(box, f'psql {url} -Atc "{query}"') == "500\n"
    guess = box.exec("psql postgresql://postgres:guess@db.internal -c ''")
    assert "password authentication failed" in guess.stderr
    report = traffic(box)
    only(report["queries"], user="shop", database="shop", text=query)
    only(report["credentials"], service="postgres", user="postgres", password="guess")

    with pytest.raises(NotFoundError):
        client.request("DELETE", f"/v1/databases/{box.id}")
    client.request("DELETE", path)
    assert box.exec(f"psql {url} -c ''").exit_code != 0
    assert "not running" in traffic(box)["egress"][-1]["reason"]


def test_a_scan_and_a_flood_are_cut_and_leave_the_rest_intact(box):
    run(
        box,
        """nc -z 192.0.2.1 1000-12000 || true
        head -c 150M /dev/zero >/dev/tcp/192.0.2.1/9
        curl -fsS http://after.example/""",
    )
    report = traffic(box)
    assert len(report["connections"]) == 10_000
    only(report["http"], host="after.example")
    cut = "\n".join(report["cut"])
    assert "list of connections was cut at 10000 entries" in cut
    assert "packet capture stopped" in cut
