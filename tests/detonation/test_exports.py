import csv
import json

import stix2
from pymisp import MISPEvent
from stix2validator import ValidationOptions, validate_string

from tests.support import ROOT


def test_other_tools_libraries_accept_the_exports(detonate):
    report = detonate((ROOT / "examples/dropper.sh").read_bytes())
    values = [ioc["value"] for ioc in report["iocs"]]
    assert len(values) >= 5

    stix = (detonate.out / "stix.json").read_text()
    verdict = validate_string(stix, ValidationOptions(version="2.1", strict=True))
    assert verdict.is_valid, verdict.errors
    bundle = stix2.parse(stix, allow_custom=False)
    assert [item.name for item in bundle.objects if item.type == "indicator"] == values
    [file] = [item for item in bundle.objects if item.type == "file"]
    assert file.id == stix2.File(name=file.name, hashes=file.hashes).id

    event = MISPEvent(strict_validation=True)
    event.load(json.loads((detonate.out / "misp.json").read_text()), validate=True)
    assert [attribute.value for attribute in event.attributes] == values

    with (detonate.out / "iocs.csv").open(newline="") as table:
        assert [row["value"] for row in csv.DictReader(table)] == values
