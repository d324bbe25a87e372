"""One function for each kind of job. Each returns the queued Job; `wait()` gives its report.

Keyword arguments are those of Job.submit, or else the job's options, named as the command's are
(`timeout`, `clock`, `network`, `allow`).
"""

import hashlib
import json
import os
import tomllib
from pathlib import Path
from typing import Any

from ._files import LocalPath
from ._upload import Inputs
from .client import Json
from .job import Job

_SUBMIT_ARGUMENTS = ("label", "metadata", "priority", "require_kvm", "client")


def _submit(kind: str, options: Json, inputs: Inputs, label: str, arguments: Json) -> Job:
    settings = {name: arguments.pop(name) for name in _SUBMIT_ARGUMENTS if name in arguments}
    settings.setdefault("label", label)
    return Job.submit(kind, options | arguments, inputs, **settings)


def _name_of(source: LocalPath | bytes, fallback: str) -> str:
    if isinstance(source, bytes):
        return fallback
    return os.fsencode(Path(source).name).decode(errors="backslashreplace")


def _input_name(written: str) -> str:
    """Where the server looks for a file that a TOML file names (docs/templates.md)."""
    name = os.path.normpath(written)
    if not name.startswith("/") and name.split("/")[0] != "..":
        return "" if name == "." else name
    last = os.path.basename(name)
    digest = hashlib.sha256(name.encode()).hexdigest()[:16]
    return f".outside/{digest}/{'_' if last in ('', '..') else last}"


def _with_named_files(file: Path) -> Inputs:
    """A TOML file and the files that it names. Mistakes in it are left for the server to name."""
    inputs = {file.name: file}
    try:
        document = tomllib.loads(file.read_text(json.detect_encoding(file.read_bytes())))
        top = {key.lower(): value for key, value in document.items()}
        target = {key.lower(): value for key, value in top.get("target", top).items()}
        written = [top.get("poc"), top.get("edited")]
        written += map(target.get, ("kernel", "rootfs", "image"))
        written += target.get("copy", {})
        versions = [str(version) for version in top.get("versions") or ["{version}"]]
    except (ValueError, TypeError, AttributeError):
        return inputs
    for pattern in (one for one in written if isinstance(one, str) and one):
        for name in {pattern.replace("{version}", version) for version in versions}:
            if (file.parent / name).exists():
                inputs[_input_name(name)] = file.parent / name
    return inputs


def detonate(sample: LocalPath | bytes, **arguments: Any) -> Job:
    name = _name_of(sample, "sample")
    return _submit("detonation", {"name": name}, {"sample": sample}, name, arguments)


def triage(file: LocalPath, **arguments: Any) -> Job:
    name = Path(file).name
    return _submit("triage", {"file": name}, _with_named_files(Path(file)), name, arguments)


def build_template(file: LocalPath, **arguments: Any) -> Job:
    name = Path(file).name
    return _submit("template", {"file": name}, _with_named_files(Path(file)), name, arguments)


def firmware(action: str, *images: LocalPath | bytes, **arguments: Any) -> Job:
    """`action` is the subcommand of `blastcell firmware`; "diff" takes two images.

    `cases` and `shims` are files, as paths or bytes.
    """
    inputs = dict(zip(("a", "b") if action == "diff" else ("image",), images, strict=True))
    names = {key: _name_of(image, key) for key, image in inputs.items()}
    label = " ".join(names.values())
    for key in ("cases", "shims"):
        if (file := arguments.pop(key, None)) is not None:
            inputs[key], names[key] = file, _name_of(file, key)
    return _submit("firmware", {"action": action, "names": names}, inputs, label, arguments)
