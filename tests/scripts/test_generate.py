"""scripts/generate.py, on a small API."""

import json
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_type_hints

import pytest
from jsonschema import Draft202012Validator

from tests.support import ROOT

TEXT = {"type": "string"}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def struct(*required, **properties):
    return {"type": "object", "required": [*required], "properties": properties}


def content(schema):
    return {"content": {"application/json": {"schema": schema}}}


API = {
    "openapi": "3.1.0",
    "paths": {
        "/v1/bakes/{id}": {
            "post": {
                "parameters": [{"name": "id", "required": True, "schema": TEXT}],
                "requestBody": content(ref("BakeOptions")),
                "responses": {"200": content(ref("BakeReport")), "4XX": content(ref("Error"))},
            }
        }
    },
    "x-jobs": {
        "bake": {"options": ref("BakeOptions"), "report": ref("BakeReport")},
        "replay": {"options": ref("BakeOptions"), "report": {}},
    },
    "components": {
        "schemas": {
            "Error": struct("error", error=TEXT),
            "Comparison": struct(
                "of", of=TEXT, max_size={"type": "array", "items": TEXT | {"maxLength": 9}}
            ),
            "Traffic": struct("mails", mails={"type": "array", "items": ref("Mail")}),
            "Mail": struct("from", **{"from": {"anyOf": [TEXT, {"type": "null"}]}}),
            "BakeOptions": struct("file", file=TEXT, heat=TEXT | {"enum": ["low", "high"]}),
            "BakeReport": struct(
                "kind",
                kind=TEXT | {"description": 'A "word" that ends no comment: */'},
                network=ref("Traffic"),
                members={"type": "array", "items": ref("BakeReport")},
            ),
        }
    },
}
BENCH = {"report": ref("BenchReport"), "schemas": {"BenchReport": struct("suite", suite=TEXT)}}


def generate(folder: Path, *options: str) -> tuple[int, list[str]]:
    inputs = [folder / "api.json", folder / "bench.json"]
    command = [sys.executable, ROOT / "scripts/generate.py", *options, folder, *inputs]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert "Traceback" not in result.stderr, result.stderr
    return result.returncode, [line.partition(":")[0] for line in result.stdout.splitlines()]


@pytest.fixture(scope="module")
def tree(tmp_path_factory) -> Path:
    folder = tmp_path_factory.mktemp("generated")
    (folder / "api.json").write_text(json.dumps(API))
    (folder / "bench.json").write_text(json.dumps(BENCH))
    assert generate(folder) == (0, [])
    return folder


def test_a_reports_schema_stands_alone_and_fits_only_its_kind(tree: Path) -> None:
    schema = json.loads((tree / "schemas/bake.schema.json").read_text())
    Draft202012Validator.check_schema(schema)
    assert schema["$defs"].keys() == {"BakeReport", "Traffic", "Mail"}
    fits = Draft202012Validator(schema).is_valid
    member = {"kind": "bake", "network": {"mails": [{"from": None}]}}
    assert fits({"kind": "bake", "members": [member], "added_later": 1})
    assert not fits({"kind": "bake", "members": [member | {"network": {"mails": [{}]}}]})
    assert not fits({"kind": "bench"})


def test_the_sdk_takes_options_as_keywords_except_its_positional_ones(tree: Path) -> None:
    types = runpy.run_path(str(tree / "sdk/blastcell/types.py"))
    assert get_type_hints(types["BakeKeywords"], types).keys() == {"heat"}
    assert get_type_hints(types["Mail"], types) == {"from": str | None}


def test_a_limit_gets_no_type_of_its_own(tree: Path) -> None:
    assert "max_size: NotRequired[list[str]]" in (tree / "sdk/blastcell/types.py").read_text()


def test_tsc_knows_what_a_route_takes_and_gives(tree: Path, tmp_path: Path) -> None:
    shutil.copy(tree / "src/console/types.d.ts", tmp_path)
    (tmp_path / "use.ts").write_text("""
        import type { Routes } from "./types";
        type Bake = Routes["POST /v1/bakes/{id}"];
        declare const reply: Bake["reply"];
        const sender: string | null | undefined = reply.network?.mails[0].from;
        const sound: Bake["body"] = { file: "a", heat: "low" };
        // @ts-expect-error
        reply.knid;
        // @ts-expect-error
        reply.network.mails;
        // @ts-expect-error
        const wrong: Bake["body"] = { file: "a", heat: "mild" };
        // @ts-expect-error
        const lacking: Bake["parameters"] = {};
    """)
    command = ["tsc", "--strict", "--noEmit", "--lib", "es5", "use.ts"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout) == (0, "")


def test_stale_and_stray_files_are_named_and_then_put_right(tree: Path, tmp_path: Path) -> None:
    copy = shutil.copytree(tree, tmp_path / "copy")
    (copy / "src/console/types.d.ts").write_text("edited")
    (copy / "schemas/bench.schema.json").unlink()
    (copy / "schemas/stray.schema.json").touch()
    stale = ["schemas/bench.schema.json", "src/console/types.d.ts", "schemas/stray.schema.json"]
    assert generate(copy, "--check") == (1, stale)
    assert (copy / "src/console/types.d.ts").read_text() == "edited"
    assert generate(copy) == (0, [])
    assert generate(copy, "--check") == (0, [])
