"""The public schemas accept the reports that earlier releases wrote."""

import json
import tarfile

import pytest

from tests.support import ROOT
from tests.support.schemas import validate


def stored_reports():
    for file in sorted((ROOT / "tests/fixtures").glob("*.tar.xz")):
        with tarfile.open(file) as archive:
            for member in archive:
                if member.name.endswith("/output/report.json"):
                    report = json.load(archive.extractfile(member))
                    yield pytest.param(report, id=f"{file.name}-{report['kind']}")


REPORTS = list(stored_reports())


def test_there_is_a_stored_report_of_each_kind():
    kinds = {report.values[0]["kind"] for report in REPORTS}
    assert kinds >= {"detonation", "firmware", "template", "triage"}


@pytest.mark.parametrize("report", REPORTS)
def test_a_stored_report_fits_its_schema(report):
    assert validate(report) == report
