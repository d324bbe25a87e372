"""Marks /tmp/hit if Jinja's xmlattr filter lets the attribute name in argv[1] through."""

import importlib
import sys
from pathlib import Path

name = sys.argv[1]
jinja2 = importlib.import_module("jinja2")
try:
    rendered = jinja2.Template("{{ attributes|xmlattr }}").render(attributes={name: "1"})
except ValueError as refusal:
    print("refused:", refusal)
else:
    print("rendered:", rendered)
    if f"{name}=" in rendered:
        Path("/tmp/hit").touch()
