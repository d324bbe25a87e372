"""`--out`, and the SDK's `download`, on a folder that has been used before."""

import json
import os

import pytest
from blastcell import BadInputError, Job


@pytest.fixture(scope="module")
def jobs(blastcell, tmp_path_factory):
    """The first drops a file, and the second does nothing."""
    folder = tmp_path_factory.mktemp("samples")
    (folder / "a.sh").write_text("#!/bin/sh\nprintf '#!/bin/sh\\ntrue\\n' >~/dropped\n")
    (folder / "b.sh").write_text("#!/bin/sh\ntrue\n")
    return [blastcell.json("detonate", folder / name)["job"] for name in ("a.sh", "b.sh")]


@pytest.fixture(params=["cli", "sdk"])
def download(request, blastcell):
    def with_cli(job, folder):
        result = blastcell("job", "show", job, "--out", folder, status=None)
        if result.returncode == 2:
            raise BadInputError(result.stderr)
        assert result.returncode == 0, result.stderr

    def with_sdk(job, folder):
        with blastcell.client() as client:
            Job.get(job, client=client).download(folder)

    return with_cli if request.param == "cli" else with_sdk


def tree(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*")}


def test_a_new_report_replaces_all_of_the_old_and_nothing_else(blastcell, jobs, download, tmp_path):
    blastcell("job", "show", jobs[0], "--out", tmp_path / "used")
    assert "dropped.zip" in tree(tmp_path / "used")
    (tmp_path / "used/notes.txt").write_text("mine")
    download(jobs[1], tmp_path / "used")
    download(jobs[1], tmp_path / "new")
    assert tree(tmp_path / "used") == tree(tmp_path / "new") | {"notes.txt"}


@pytest.mark.parametrize("name", ["report.json", "iocs.csv"])
def test_a_file_of_the_users_is_not_replaced(jobs, download, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(BadInputError, match=name):
        download(jobs[0], tmp_path)
    assert tree(tmp_path) == {name} and (tmp_path / name).read_text() == "mine"


def test_evidence_is_for_the_user_alone(jobs, download, tmp_path):
    before = os.umask(0o022)
    try:
        download(jobs[0], tmp_path / "cases/1")
    finally:
        os.umask(before)
    assert {path.stat().st_mode & 0o777 for path in tmp_path.rglob("*")} == {0o600, 0o700}


@pytest.mark.parametrize("text", ["", "echo hello\n"], ids=["by the CLI", "by the server"])
def test_a_refused_sample_leaves_no_older_report(blastcell, jobs, tmp_path, text):
    out, inbox = tmp_path / "out", tmp_path / "in"
    inbox.mkdir()
    for name in ("one", "two"):
        (inbox / name).write_text(text)
    for folder in (out, out / "one", out / "unrelated"):
        blastcell("job", "show", jobs[0], "--out", folder)
    (rules := tmp_path / "broken.yar").write_text("rule {")
    blastcell("detonate", inbox / "one", "--yara", rules, "--out", out, status=2)
    assert set(os.listdir(out)) == {"one", "unrelated"}
    blastcell("detonate", inbox, "--yara", rules, "--out", out, status=2)
    assert [path.parent.name for path in out.rglob("report.json")] == ["unrelated"]


def test_a_dropped_file_can_be_detonated_into_the_folder_that_holds_it(blastcell, jobs, tmp_path):
    blastcell("job", "show", jobs[0], "--out", tmp_path)
    [dropped] = (tmp_path / "files").iterdir()
    blastcell("detonate", dropped, "--out", tmp_path)
    assert json.loads((tmp_path / "report.json").read_text())["sample"]["sha256"] == dropped.name
