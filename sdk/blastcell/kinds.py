"""One function for each kind of job. Each returns the queued Job; `wait()` gives its report.

Keyword arguments are those of Job.submit, or else the job's options, named as the command's are
(`timeout`, `clock`, `network`, `allow`).
"""

import hashlib
import json
import os
import tempfile
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

from . import types
from ._bundle import needs_bundle, write_bundle
from ._files import LocalPath
from ._resource import Metadata
from ._upload import Inputs
from .client import Body, Client, Json
from .job import Job


class _SubmitArguments(TypedDict, total=False):
    label: str
    metadata: Metadata | None
    priority: int
    require_kvm: bool
    client: Client | None


class _DetonationArguments(_SubmitArguments, types.DetonationKeywords):
    pass


class _TriageArguments(_SubmitArguments, types.TriageKeywords):
    pass


class _TemplateArguments(_SubmitArguments, types.TemplateKeywords):
    pass


class _FirmwareArguments(_SubmitArguments, types.FirmwareKeywords):
    pass


def _submit(
    kind: str, options: Body, inputs: Inputs, label: str, arguments: Mapping[str, Any]
) -> Job[Any]:
    given = {"label": label, **options, **arguments}
    settings: Json = {
        name: given.pop(name) for name in _SubmitArguments.__annotations__ if name in given
    }
    return Job.submit(kind, given, inputs, **settings)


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
        # The standard library's one function that tells an encoding by its BOM is in `json`.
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
    links = b"".join(
        os.fsencode(f"{name / link.relative_to(root)}\0{os.readlink(link)}\0")
        for name, root in inputs.items()
        for link in root.rglob("*")
        if link.is_symlink()
    )
    return {**inputs, ".links": links} if links else inputs


def detonate(
    sample: LocalPath | bytes, **arguments: Unpack[_DetonationArguments]
) -> Job[types.DetonateReport]:
    name = _name_of(sample, "sample")
    options: types.DetonateOptions = {"name": name}
    return _submit("detonation", options, {"sample": sample}, name, arguments)


def triage(file: LocalPath, **arguments: Unpack[_TriageArguments]) -> Job[types.TriageReport]:
    """`patch` is a local file. The `blastcell` program downloads a target that is named."""
    name = Path(file).name
    options: types.TriageOptions = {"file": name}
    with tempfile.TemporaryDirectory() as bundle:
        inputs = (
            {"": write_bundle(Path(file), Path(bundle))}
            if needs_bundle(Path(file))
            else _with_named_files(Path(file))
        )
        if patch := arguments.get("patch"):
            arguments["patch"] = place = ".patch/" + Path(patch).name
            inputs = {**inputs, place: Path(patch)}
        return _submit("triage", options, inputs, name, arguments)


def build_template(
    file: LocalPath, **arguments: Unpack[_TemplateArguments]
) -> Job[types.TemplateReport]:
    name = Path(file).name
    options: types.TemplateOptions = {"file": name}
    return _submit("template", options, _with_named_files(Path(file)), name, arguments)


def firmware(
    action: Literal["unpack", "run", "test", "fuzz", "diff"],
    *images: LocalPath | bytes,
    cases: LocalPath | bytes | None = None,
    shims: LocalPath | bytes | None = None,
    corpus: LocalPath | bytes | None = None,
    **arguments: Unpack[_FirmwareArguments],
) -> Job[types.FirmwareReport]:
    """`action` is the subcommand of `blastcell firmware`; "diff" takes two images.
    With `snapshot`, "test" and "fuzz" take none.

    `cases`, `shims` and `corpus` are files, as paths or bytes.
    """
    keys = ("a", "b") if action == "diff" else () if arguments.get("snapshot") else ("image",)
    inputs = dict(zip(keys, images, strict=True))
    label = " ".join(_name_of(image, key) for key, image in inputs.items())
    files = {"cases": cases, "shims": shims, "corpus": corpus}
    inputs |= {key: file for key, file in files.items() if file is not None}
    names = {key: _name_of(file, key) for key, file in inputs.items()}
    return _submit("firmware", {"action": action, "names": names}, inputs, label, arguments)
