"""Checks reports against the JSON Schemas in schemas/."""

import json
from functools import cache

from jsonschema import Draft202012Validator
from referencing import Registry, Resource
from referencing.jsonschema import DRAFT202012

from tests.support import ROOT


@cache
def _registry():
    registry = Registry()
    for file in (ROOT / "schemas").glob("*.json"):
        resource = Resource.from_contents(json.loads(file.read_text()), DRAFT202012)
        registry = registry.with_resource(file.name, resource)
    return registry.crawl()


def validate(report, name=None):
    """Checks it against schemas/NAME.*json; NAME is the report's `kind` by default."""
    [file] = (ROOT / "schemas").glob(f"{name or report['kind']}.*json")
    Draft202012Validator(json.loads(file.read_text()), registry=_registry()).validate(report)
    return report
