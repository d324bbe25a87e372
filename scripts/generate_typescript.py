"""Turns the OpenAPI document into the console's TypeScript declarations.

Debian packages no generator for this, and the build does without npm. This one knows only what
codec::SchemaWriter writes, and refuses any other type.
"""

import json
from collections.abc import Iterator
from textwrap import indent
from typing import Any

Json = dict[str, Any]

_SIMPLE = {"integer": "number", "number": "number", "string": "string", "boolean": "boolean"}


def _comment(schema: Json) -> str:
    text = schema.get("description")
    return f"/** {text.replace('*/', '* /')} */\n" if text else ""


def _block(members: list[str]) -> str:
    return "{\n" + indent("".join(f"{member};\n" for member in members), "  ") + "}"


def _object(properties: Json, required: list[str]) -> str:
    members = [
        f"{_comment(schema)}{name}{'' if name in required else '?'}: {_type_of(schema)}"
        for name, schema in properties.items()
    ]
    return _block(members) if members else "Record<string, never>"


def _type_of(schema: Json) -> str:
    match schema:
        case {"$ref": target}:
            return str(target).rpartition("/")[2]
        case {"anyOf": alternatives}:
            return " | ".join(map(_type_of, alternatives))
        case {"enum": words}:
            return " | ".join(map(json.dumps, words))
        case {"type": "null"}:
            return "null"
        case {"type": "string", "format": "binary"}:
            return "Blob"
        case {"type": "array", "items": items}:
            return f"Array<{_type_of(items)}>"
        case {"type": "object", "properties": properties}:
            return _object(properties, schema.get("required", []))
        case {"type": "object"}:
            return f"Record<string, {_type_of(schema.get('additionalProperties', {}))}>"
        case {"type": name}:
            return _SIMPLE[name]
    return "unknown"


def _union(schemas: list[Json], otherwise: str) -> str:
    return " | ".join(map(_type_of, schemas)) or otherwise


def _bodies(message: Json) -> list[Json]:
    return [form["schema"] for form in message.get("content", {}).values() if "schema" in form]


def _route(operation: Json) -> Iterator[str]:
    parameters = operation["parameters"]
    required = [parameter["name"] for parameter in parameters if parameter["required"]]
    yield f"parameters: {_object({each['name']: each['schema'] for each in parameters}, required)}"
    yield f"body: {_union(_bodies(operation.get('requestBody', {})), 'never')}"
    [success] = (reply for status, reply in operation["responses"].items() if status < "4")
    yield f"reply: {_union(_bodies(success), 'null')}"
    if events := operation.get("x-events"):
        yield f"events: {_object(events, list(events))}"
    for direction in ("receives", "sends"):
        if messages := operation.get(f"x-{direction}"):
            yield f"{direction}: {_union(messages, 'never')}"


def declarations(api: Json) -> str:
    """A type for each component, and `Routes`, which says what each route takes and gives."""
    types = [
        f"{_comment(schema)}export type {name} = {_type_of(schema)};\n"
        for name, schema in sorted(api["components"]["schemas"].items())
    ]
    routes = [
        f'"{method.upper()} {path}": {_block(list(_route(operation)))}'
        for path, operations in api["paths"].items()
        for method, operation in operations.items()
    ]
    return "\n".join([*types, f"export interface Routes {_block(routes)}\n"])
