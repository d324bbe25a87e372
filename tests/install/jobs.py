"""The tutorial of each job, with the examples that were installed."""

import json

JOBS = ["detonate", "triage", "firmware"]


def follow_tutorial(machine, job, blastcell="blastcell", prefix="/usr", run=""):
    """`run` goes before a program that is not blastcell."""
    examples = f"{prefix}/share/doc/blastcell/examples"
    if job == "firmware":
        machine(f"{run} {examples}/firmware/build.sh router.tar.gz")
    words = {
        "detonate": f"{examples}/dropper.sh",
        "triage": f"{examples}/triage/comeback/triage.toml",
        "firmware": f"test router.tar.gz --cases {examples}/firmware/cases.toml",
    }
    machine(f"{blastcell} {job} {words[job]} --out {job}")
    report = json.loads(machine(f"cat {job}/report.json"))
    assert report["status"] == "complete"
    if job == "detonate":
        assert report["verdict"] == "malicious"
    elif job == "triage":
        ranges = [(each["introduced"], each["fixed"]) for each in report["ranges"]]
        assert [fixed for _, fixed in ranges] == ["1.1", "2.1"]
    else:
        assert sorted(case["result"] for case in report["cases"]) == [
            "crashed",
            "passed",
            "passed",
        ]
