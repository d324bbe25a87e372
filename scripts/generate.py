"""Writes the files that follow from the described C++ types. scripts/generate runs this."""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import generate_typescript

Json = dict[str, Any]

COMPONENTS = "#/components/schemas/"
NOTICE = "Written by scripts/generate from the C++ types. Do not edit."
# The parts of a report that have a file of their own, and the type of each.
PARTS = {"network": "Traffic", "replay": "Comparison"}
# The options that the SDK's functions set from their first parameter.
POSITIONAL_OPTIONS = {"action", "file"}


def references(schema: object) -> Iterator[str]:
    """The components that a schema names directly."""
    if isinstance(schema, dict):
        if "$ref" in schema:
            yield schema["$ref"].removeprefix(COMPONENTS)
        schema = list(schema.values())
    if isinstance(schema, list):
        for part in schema:
            yield from references(part)


def schema_file(name: str, root: Json, components: Json) -> str:
    """A schema that stands alone: `root`, with all that it refers to."""
    needed: Json = {}
    queue = list(references(root))
    while queue:
        if (component := queue.pop()) not in needed:
            needed[component] = components[component]
            queue += references(components[component])
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$id": f"{name}.schema.json",
        "$comment": NOTICE,
        **root,
        "$defs": dict(sorted(needed.items())),
    }
    return json.dumps(schema, indent=2).replace(f'"{COMPONENTS}', '"#/$defs/') + "\n"


def report_file(kind: str, report: Json, components: Json) -> str:
    heading = {"schema": {"const": f"blastcell/{kind}/1"}, "kind": {"const": kind}}
    root = {"title": f"A blastcell {kind} report", **report, "properties": heading}
    return schema_file(kind, root, components)


def jobs_with_reports(api: Json) -> Json:
    """All but the replay, whose report is of the kind that it repeats."""
    return {kind: job for kind, job in api["x-jobs"].items() if job["report"]}


def schema_files(api: Json, bench: Json) -> Iterator[tuple[str, str]]:
    components = api["components"]["schemas"]
    for kind, job in jobs_with_reports(api).items():
        yield kind, report_file(kind, job["report"], components)
    yield "bench", report_file("bench", bench["report"], bench["schemas"])
    for name, component in PARTS.items():
        root = {"title": f"The `{name}` of a blastcell report", "$ref": COMPONENTS + component}
        yield name, schema_file(name, root, components)


def keywords(api: Json) -> Iterator[tuple[str, Json]]:
    """For each kind of job, the options that the SDK takes as keyword arguments."""
    for kind, job in jobs_with_reports(api).items():
        options = api["components"]["schemas"][next(references(job["options"]))]["properties"]
        properties = {name: options[name] for name in options if name not in POSITIONAL_OPTIONS}
        yield f"{kind.capitalize()}Keywords", {"type": "object", "properties": properties}


def without_limits(schema: Json) -> Json:
    """No Python type can hold a limit, and the generator would invent a name for each."""
    plain = {
        keyword: value
        for keyword, value in schema.items()
        if not keyword.startswith(("min", "max", "pattern", "propertyNames"))
    }
    for keyword, value in plain.items():
        if keyword == "properties":
            plain[keyword] = {name: without_limits(member) for name, member in value.items()}
        elif keyword == "anyOf":
            plain[keyword] = [without_limits(alternative) for alternative in value]
        elif isinstance(value, dict):
            plain[keyword] = without_limits(value)
    return plain


def pipe(text: str, *command: str) -> str:
    return subprocess.check_output([sys.executable, "-m", *command], input=text, encoding="utf-8")


def python_types(api: Json) -> str:
    schemas = api["components"]["schemas"] | dict(keywords(api))
    schemas = {name: without_limits(schema) for name, schema in schemas.items()}
    document = {"openapi": api["openapi"], "paths": {}, "components": {"schemas": schemas}}
    header = f'"""The JSON of the API and of reports.\n\n{NOTICE}\n"""'
    code = pipe(
        json.dumps(document),
        "datamodel_code_generator",
        "--input-file-type=openapi",
        "--output-model-type=typing.TypedDict",
        "--target-python-version=3.11",
        "--enum-field-as-literal=all",
        "--no-use-closed-typed-dict",  # That would make the SDK depend on typing_extensions.
        "--use-schema-description",
        "--use-field-description",
        "--use-single-line-docstring",
        "--formatters=builtin",
        f"--custom-file-header={header}",
    )
    return pipe(code, "ruff", "format", f"--config={Path(__file__).parent}/../ruff.toml", "-")


def generate(api: Json, bench: Json) -> dict[str, str]:
    """Each file's path in the repository, and its text."""
    return {
        **{f"schemas/{name}.schema.json": text for name, text in schema_files(api, bench)},
        "schemas/openapi.json": json.dumps(api, indent=2) + "\n",
        "sdk/blastcell/types.py": python_types(api),
        "src/console/types.d.ts": f"// {NOTICE}\n\n{generate_typescript.declarations(api)}",
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="only name what is out of date")
    parser.add_argument("root", type=Path, help="the repository")
    parser.add_argument("api", type=Path, help="what `blastcell serve --openapi` printed")
    parser.add_argument("bench", type=Path, help="what bench_schema printed")
    given = parser.parse_args()
    texts = generate(json.loads(given.api.read_bytes()), json.loads(given.bench.read_bytes()))
    wanted = {given.root / name: text.encode() for name, text in texts.items()}
    stale = [file for file in wanted if not file.exists() or file.read_bytes() != wanted[file]]
    stale += sorted(set(given.root.glob("schemas/*")) - wanted.keys())
    for file in stale:
        if given.check:
            print(f"{file.relative_to(given.root)}: is out of date; run scripts/generate")
        elif file in wanted:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(wanted[file])
        else:
            file.unlink()
    return 1 if stale and given.check else 0


if __name__ == "__main__":
    sys.exit(main())
