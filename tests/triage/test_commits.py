import json
import subprocess

from tests.support.recipes import results, run_triage, write

SAFE, UNSAFE, BROKEN = 'echo "hello $1"', 'eval "echo hello $1"', "if"


def test_the_first_bad_and_the_fixing_commit(blastcell, tmp_path):
    def git(*words):
        settings = ["-c", "user.name=a", "-c", "user.email=a@a.example"]
        return subprocess.check_output(
            ["git", "-C", tmp_path / "toy", *settings, *words], text=True
        ).strip()

    (tmp_path / "toy").mkdir()
    git("init", "-q")
    git("remote", "add", "origin", "https://a:secret@git.example/toy")
    commits = []
    for number, text in enumerate([SAFE, UNSAFE, BROKEN, UNSAFE, SAFE]):
        (tmp_path / "toy/greet").write_text(f"#!/bin/sh\n{text}\n# {number}\n")
        git("add", ".")
        git("commit", "-qm", "change")
        commits.append(git("rev-parse", "HEAD"))
    (tmp_path / "poc.sh").write_text("greet 'x; touch /tmp/hit'\n")
    keys = {"id": "T", "poc": "poc.sh", "command": "sh {poc}", "attempts": 1, "trace": False}
    target = {"git": "toy", "setup": "sh -n greet; install greet /usr/local/bin"}
    file = write(
        tmp_path / "t.toml",
        **keys,
        versions="HEAD~4..HEAD",
        target=target,
        oracle={"file": "/tmp/hit"},
    )
    report = run_triage(blastcell, file, tmp_path / "out")
    short = [commit[:12] for commit in commits]
    assert results(report)[short[2]] == "inconclusive"
    assert report["status"] == "complete"
    assert [each["summary"] for each in report["ranges"]] == [
        f"the first bad commit is {short[1]}; the fixing commit is {short[4]}"
    ]
    assert report["versions"][1]["target_absent"] == "no_hit"
    [affected] = json.loads((tmp_path / "out/osv.json").read_text())["affected"]
    events = [{"introduced": commits[1]}, {"fixed": commits[4]}]
    assert affected["ranges"] == [
        {"type": "GIT", "repo": "https://git.example/toy", "events": events}
    ]
