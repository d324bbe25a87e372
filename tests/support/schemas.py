"""Checks reports against the JSON Schemas in schemas/."""

import json
from functools import cache

from jsonschema import Draft202012Validator

from tests.support import ROOT


@cache
def _validator(name):
    return Draft202012Validator(json.loads((ROOT / f"schemas/{name}.schema.json").read_text()))


def _check_verdicts(report):
    """What no type can say: only a complete run is clean. It holds for the runs within it too."""
    if report["verdict"] == "no_findings":
        assert report["status"] == "complete", report["problems"]
    for within in (*report.get("members", ()), *report.get("branches", ())):
        _check_verdicts(within)
    if "first_run" in report:
        _check_verdicts(report["first_run"])


def validate(report, name=None):
    """Checks it against schemas/NAME.schema.json; NAME is the report's `kind` by default."""
    name = name or report["kind"]
    _validator(name).validate(report)
    if name == "detonation":
        _check_verdicts(report)
    return report
