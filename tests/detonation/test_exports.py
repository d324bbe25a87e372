import csv
import json

import stix2
from pymisp import MISPEvent

from tests.support import ROOT


def test_other_tools_libraries_accept_the_exports(detonate):
    report = detonate((ROOT / "examples/dropper.sh").read_bytes())
    values = [ioc["value"] for ioc in report["iocs"]]
    assert len(values) >= 5

    bundle = stix2.parse((detonate.out / "stix.json").read_text(), allow_custom=False)
    assert [item.name for item in bundle.objects if item.type == "indicator"] == values

    event = MISPEvent(strict_validation=True)
    event.load(json.loads((detonate.out / "misp.json").read_text()), validate=True)
    assert [attribute.value for attribute in event.attributes] == values

    with (detonate.out / "iocs.csv").open(newline="") as table:
        assert [row["value"] for row in csv.DictReader(table)] == values
