"""Pulls images, and packs the folder of a Dockerfile or a compose file. Nothing of them is run."""

import json
import os
import re
import subprocess
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml  # type: ignore[import-untyped]
from registry import FetchError, NotFoundError, UnreachableError

MAX_CONTEXT_BYTES = 2 << 30
EVIDENCE_MARK = ".blastcell-files"
VARIABLE = re.compile(r"\$(?:\$|(\w+)|\{(\w+)(?:(:?[-?+])([^}]*))?})")


def skopeo(command: str, name: str, *words: str) -> str:
    """It reads the user's logins and registries.conf. Like Docker, it trusts loopback."""
    name = re.sub(r":[^:/@]+@", "@", name)  # It takes a tag or a digest, but not both.
    options = ["--override-os=linux", "--override-arch=amd64", command]
    if re.match(r"(localhost|127(\.\d+){3})(:\d+)?/", name):
        options.append("--src-tls-verify=false" if command == "copy" else "--tls-verify=false")
    if command == "inspect":
        options.append("--no-tags")
    done = subprocess.run(
        ["skopeo", *options, "docker://" + name, *words],
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode == 0:
        return done.stdout
    said = done.stderr.rpartition("msg=")[2].strip()[-300:]
    is_unknown = re.search(
        "(manifest|name) unknown|not known|denied|unauthorized|invalid reference|no image found",
        said,
    )
    raise (NotFoundError if is_unknown else UnreachableError)(
        f"cannot get the image {name}: {said}"
    )


def list_versions(pattern: str) -> list[str]:
    name, _, tag = pattern.rpartition(":")
    if "{version}" not in tag or "{version}" in name:
        raise FetchError("a range needs {version} in the image's tag")
    shape = re.escape(tag).replace(re.escape("{version}"), r"(v?\d[\d.]*)")
    tags = json.loads(skopeo("list-tags", name))["Tags"]
    return [found[1] for each in tags if (found := re.fullmatch(shape, each))]


def digest_of(name: str) -> str:
    return str(json.loads(skopeo("inspect", name))["Digest"])


def pull(name: str, digest: str, target: Path) -> None:
    repository = re.sub(r"(:[^:/@]+)?(@.*)?$", "", name, count=1)
    skopeo("copy", f"{repository}@{digest}", "-q", f"docker-archive:{target}")


def expand(text: str, variables: dict[str, str]) -> str:
    def value(found: re.Match[str]) -> str:
        given, operator = variables.get(found[1] or found[2] or ""), found[3] or ""
        is_set = bool(given) if operator.startswith(":") else given is not None
        if operator.endswith("+"):
            return found[4] if is_set else ""
        return found[4] if operator.endswith("-") and not is_set else given or ""

    return VARIABLE.sub(value, text)


def read(file: Path) -> str:
    if not file.is_file():
        raise NotFoundError(f"{file} does not exist")
    return file.read_text("utf-8-sig", "replace")


def images_of_dockerfile(text: str, given: dict[str, str]) -> Iterator[str]:
    text = re.sub(r"\\[ \t]*\n", " ", re.sub(r"(?m)^\s*#.*\n", "", text))
    variables: dict[str, str] = {}
    stages, has_from = {"scratch"}, False
    for instruction, rest in re.findall(r"(?m)^\s*(\w+)[ \t]+(.*)", text):
        words = [word for word in rest.split() if not word.startswith("--")]
        named = (
            re.findall(r"[-,]from=([^\s,]+)", rest)
            if instruction.upper() in ("COPY", "RUN")
            else []
        )
        if instruction.upper() == "ARG" and not has_from:
            for name, _, default in (word.partition("=") for word in words):
                variables[name] = given.get(name, expand(default.strip("\"'"), variables))
        elif instruction.upper() == "FROM" and len(words) in (1, 3) and "import" not in words:
            named, has_from = words[:1], True
        names = (expand(name, variables).strip("\"'") for name in named)
        yield from (name for name in names if name.lower() not in stages and not name.isdigit())
        if instruction.upper() == "FROM" and len(words) == 3:
            stages.add(words[2].lower())


def pairs_of(entries: Any) -> dict[str, Any]:
    if isinstance(entries, list):
        return {
            name: value if sign else None
            for name, sign, value in (str(each).partition("=") for each in entries)
        }
    return dict(entries or {})


class Project:
    """What a Dockerfile or a compose file needs. `variables` fill in its own."""

    def __init__(self, file: Path, variables: dict[str, str]) -> None:
        self.file, self.variables = file, variables
        self.folders = [file.parent]
        self.images: list[str] = []
        self.texts = ""

    def add_dockerfile(self, file: Path, arguments: dict[str, str]) -> None:
        self.texts += (text := read(file))
        self.images += images_of_dockerfile(text, arguments)

    def add_compose(self) -> None:
        self.texts += (text := read(self.file))
        settings = self.file.with_name(".env")
        usual = re.findall(
            r"""(?m)^\s*(?:export )?(\w+)=["']?([^"'\n]*)""",
            read(settings) if settings.is_file() else "",
        )
        variables = dict(usual) | self.variables
        try:
            services = yaml.safe_load(text)["services"].values()
        except (yaml.YAMLError, KeyError, TypeError, AttributeError) as error:
            raise FetchError(
                f"{self.file.name} is not a compose file with `services`: {error}"
            ) from error
        built = {expand(each.get("image", ""), variables) for each in services if "build" in each}
        for service in services:
            if "build" not in service:
                name = expand(str(service.get("image", "")), variables)
                self.images += [name] if name and name not in built else []
                continue
            build = (
                service["build"]
                if isinstance(service["build"], dict)
                else {"context": service["build"]}
            )
            context = Path(
                os.path.normpath(self.file.parent / expand(build.get("context", "."), variables))
            )
            arguments = {
                name: variables.get(name, "") if value is None else expand(str(value), variables)
                for name, value in pairs_of(build.get("args")).items()
            }
            self.folders.append(context)
            self.add_dockerfile(
                context / expand(build.get("dockerfile", "Dockerfile"), variables), arguments
            )

    def pack(self, own_folder: Path, target: Path) -> Path:
        """Returns its file's place in the archive, whose bytes depend only on the files' own."""
        root = Path(os.path.commonpath([folder.resolve() for folder in self.folders]))
        if not root.is_relative_to(self.file.parent.resolve()) and not root.is_relative_to(
            own_folder.resolve()
        ):
            raise FetchError(
                f"{self.file.name} builds from {root}, outside its folder and the triage file's"
            )
        size = 0

        def plain(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
            nonlocal size
            if entry.name != "." and (root / entry.name / EVIDENCE_MARK).exists():
                return None
            if (size := size + entry.size) > MAX_CONTEXT_BYTES:
                raise FetchError(f"{root} holds over 2 GiB")
            entry.uid = entry.gid = entry.mtime = 0
            entry.uname = entry.gname = ""
            return entry

        with tarfile.open(target, "w") as archive:
            archive.add(root, ".", filter=plain)
        return self.file.parent.resolve().relative_to(root) / self.file.name
