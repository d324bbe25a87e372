"""Chooses and downloads a Java library and what it needs at run time, from its POM files."""

import contextlib
import functools
import os
import re
import urllib.parse
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from registry import (
    MAX_DEPENDENCIES,
    Download,
    Fetched,
    FetchError,
    Folder,
    NotFoundError,
    Registry,
)

CENTRAL = "https://repo.maven.apache.org/maven2/"
MAX_DEPTH = 30
Element = ElementTree.Element
Name = tuple[str, str]  # The group and the artifact.


def parse(content: bytes) -> Element:
    """Without namespaces. Old POM files use HTML's entities, which XML lacks."""
    content = re.sub(rb"&(?!(?:amp|lt|gt|quot|apos);|#)", b"&amp;", content.strip())
    try:
        root = ElementTree.fromstring(content)
    except ElementTree.ParseError as error:
        raise FetchError(f"a file of Maven's is malformed: {error}") from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def texts_of(element: Element | None) -> dict[str, str]:
    return {} if element is None else {part.tag: (part.text or "").strip() for part in element}


@functools.cache
def repository() -> Registry:
    """The mirror of Central in the user's settings.xml, with its login."""
    file = Path("~/.m2/settings.xml").expanduser()
    settings = parse(file.read_bytes() if file.is_file() else b"<settings/>")
    for mirror in map(texts_of, settings.iterfind("mirrors/mirror")):
        mirrored = set(re.split(r"\s*,\s*", mirror.get("mirrorOf", "")))
        if "!central" in mirrored or not mirrored & {"central", "*", "external:*"}:
            continue
        url = mirror["url"]
        for server in map(texts_of, settings.iterfind("servers/server")):
            if server.get("id") == mirror.get("id") and "username" in server:
                words = (
                    server.get(key, "").replace("${env.", "${") for key in ("username", "password")
                )
                login = ":".join(urllib.parse.quote(os.path.expandvars(word), "") for word in words)
                url = url.replace("://", f"://{login}@", 1)
        return Registry(url)
    return Registry(CENTRAL)


def address(name: Name, *parts: str) -> str:
    if not all(re.fullmatch(r"\w[\w.+-]*", part) for part in (*name, *parts)):
        raise FetchError(f"{':'.join((*name, *parts[:1]))} is not an artifact's name")
    return repository().url + "/".join([name[0].replace(".", "/"), name[1], *parts])


@dataclass
class Dependency:
    fields: dict[str, str]
    exclusions: frozenset[Name]

    @property
    def name(self) -> Name:
        return self.fields.get("groupId", ""), self.fields.get("artifactId", "")

    @property
    def key(self) -> tuple[str, ...]:
        return *self.name, self.fields.get("classifier", ""), self.fields.get("type", "jar")


@dataclass
class Model:
    packaging: str = "jar"
    managed: dict[tuple[str, ...], Dependency] = field(default_factory=dict)
    dependencies: dict[tuple[str, ...], Dependency] = field(default_factory=dict)


@functools.cache
def lineage(name: Name, version: str, depth: int = 0) -> list[Element]:
    """Its POM and those of its parents, the most distant first."""
    if depth > MAX_DEPTH:
        raise FetchError(f"{name[1]} has over {MAX_DEPTH} parents")
    project = parse(repository().get(address(name, version, f"{name[1]}-{version}.pom"))[0])
    if not (parent := texts_of(project.find("parent"))):
        return [project]
    return [
        *lineage((parent["groupId"], parent["artifactId"]), parent["version"], depth + 1),
        project,
    ]


@functools.cache
def model_of(name: Name, version: str, depth: int = 0) -> Model:
    projects = lineage(name, version)
    usual = "profiles/profile/activation[activeByDefault='true']/.."
    parts = [part for project in projects for part in (project, *project.iterfind(usual))]
    own = {"groupId": name[0], "artifactId": name[1], "version": version}
    own |= {"parent." + key: text for key, text in texts_of(projects[-1].find("parent")).items()}
    values = {start + key: text for key, text in own.items() for start in ("project.", "pom.", "")}
    for part in parts:
        values |= texts_of(part.find("properties"))

    def filled(element: Element) -> dict[str, str]:
        fields = texts_of(element)
        for key, _ in ((key, round) for key in fields for round in range(MAX_DEPTH)):
            fields[key] = re.sub(
                r"\$\{(.*?)}", lambda name: values.get(name[1], name[0]), fields[key][:1000]
            )
        return {key: text for key, text in fields.items() if text}

    def listed(path: str) -> dict[tuple[str, ...], Dependency]:
        found = [
            Dependency(
                filled(each),
                frozenset(
                    Dependency(filled(out), frozenset()).name
                    for out in each.iterfind("exclusions/exclusion")
                ),
            )
            for part in parts
            for each in part.iterfind(path)
        ]
        return {each.key: each for each in found}

    managed = listed("dependencyManagement/dependencies/dependency")
    for entry in [*managed.values()]:
        if entry.fields.get("scope") == "import" and depth < MAX_DEPTH:
            managed = model_of(entry.name, entry.fields["version"], depth + 1).managed | managed
    dependencies = listed("dependencies/dependency")
    for key in dependencies.keys() & managed.keys():
        given, default = dependencies[key], managed[key]
        dependencies[key] = Dependency(
            default.fields | given.fields, given.exclusions or default.exclusions
        )
    return Model(filled(projects[-1]).get("packaging", "jar"), managed, dependencies)


def name_of(text: str) -> Name:
    group, _, artifact = text.replace(":", "/").partition("/")
    return group, artifact


def list_versions(name: str) -> list[str]:
    listing = parse(repository().get(address(name_of(name), "maven-metadata.xml"))[0])
    return [(each.text or "").strip() for each in listing.iterfind("versioning/versions/version")]


def pin(name: Name, wanted: str) -> str:
    """For a range such as [1.0,2.0), the oldest release in it, which was surely out by then."""
    if not (bounds := re.match(r"([\[(])([^,\])]*)", wanted)):
        return wanted
    versions = list_versions("/".join(name))
    low = [*map(int, re.findall(r"\d+", bounds[2]))]
    later = (each for each in versions if [*map(int, re.findall(r"\d+", each))] > low)
    return bounds[2] if bounds[1] == "[" and bounds[2] in versions else next(later, wanted)


def save(roots: list[tuple[Name, str]], folder: Folder, place: str) -> Fetched:
    """As with Maven, the nearest version of an artifact wins. Roots go to `place`."""
    fetched = Fetched(packages=["default-jdk-headless"])
    level = [
        Dependency({"groupId": a, "artifactId": b, "version": v}, frozenset())
        for (a, b), v in roots
    ]
    seen: set[tuple[str, ...]] = set()
    while level:
        needs, level = level, []
        for need in needs:
            if need.key in seen:
                continue
            seen.add(need.key)
            if len(seen) > MAX_DEPENDENCIES:
                raise FetchError("it has over 1,000 dependencies")
            version = pin(need.name, need.fields.get("version", ""))
            model = model_of(need.name, version)
            fetched.dependencies.append(f"{'/'.join(need.name)}@{version}")
            if "pom" not in (model.packaging, need.key[3]):
                jar = "-".join(filter(None, (need.name[1], version, need.key[2]))) + ".jar"
                download = Download(url := address(need.name, version, jar))
                with contextlib.suppress(NotFoundError):
                    digest = re.search(rb"\b[0-9a-f]{40}\b", repository().get(url + ".sha1")[0])
                    download = Download(url, "sha1", digest[0].decode() if digest else "")
                folder.add(f"{place}/{need.name[0]}.{jar}", repository(), download)
            for other in model.dependencies.values():
                names = {other.name, (other.name[0], "*"), ("*", other.name[1]), ("*", "*")}
                is_used = other.fields.get("scope", "compile") in ("compile", "runtime")
                if (
                    is_used
                    and other.fields.get("optional") != "true"
                    and not names & need.exclusions
                ):
                    level.append(Dependency(other.fields, other.exclusions | need.exclusions))
        place = "dependencies"
    return fetched


def fetch_release(name: str, version: str, folder: Folder) -> Fetched:
    lineage(name_of(name), version)
    try:
        fetched = save([(name_of(name), version)], folder, "target")
    except NotFoundError as error:
        raise FetchError(f"a file that it needs is missing: {error}") from error
    del fetched.dependencies[0]
    fetched.version = version
    return fetched


def fetch_required(names: list[str], folder: Folder) -> Fetched:
    roots = []
    for text in names:
        group, artifact, *version = re.split("[/:@]", text)
        newest = (
            each
            for each in reversed(list_versions(f"{group}/{artifact}") if not version else [])
            if re.fullmatch(r"[\d.]+(\.Final|-jre)?", each)
        )
        roots.append(((group, artifact), version[0] if version else next(newest, "")))
    return save(roots, folder, "dependencies")
