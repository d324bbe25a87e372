"""The limits of a firmware image and its cases, and images that come close to them."""

import gzip
import json
import os

import pytest

from tests.firmware import images
from tests.support.schemas import validate

pytestmark = pytest.mark.timeout(1800)

CASE = {"name": "c", "http": "GET /"}


@pytest.fixture(scope="module", autouse=True)
def baked(blastcell):
    """Once, before the state folder is copied for each test."""
    blastcell("run", "--template", "firmware-lab", "--", "true")


@pytest.fixture
def unpack(lab, tmp_path):
    def run(image, *flags, status=0):
        (tmp_path / "image").write_bytes(image)
        result = lab.cli("--json", "firmware", "unpack", tmp_path / "image", *flags, status=status)
        return validate(json.loads(result.stdout))

    return run


def many(count):
    return images.FILES | {f"www/{n // 100}/{n}": b"" for n in range(count)}


def test_ten_times_a_routers_image_is_unpacked_whole(unpack):
    large = {f"lib/{n}": os.urandom(1 << 20) for n in range(150)}
    report = unpack(images.tar(many(20_000) | large))
    assert (report["status"], report["rootfs"]["regular_files"]) == ("complete", 20_154)


@pytest.mark.parametrize(
    ("image", "expected"),
    [
        pytest.param(lambda: gzip.compress(bytes(513 << 20)), "limit of 512 MiB", id="size"),
        pytest.param(lambda: images.tar(many(100_000)), "limit of 100000 files", id="files"),
    ],
)
def test_a_bomb_fails_at_the_default_limit(unpack, image, expected):
    report = unpack(image(), status=3)
    assert expected in report["problems"][0] and report["findings"] == []


def test_too_large_an_image(refusal, tmp_path):
    with (tmp_path / "image").open("wb") as file:
        file.truncate((256 << 20) + 1)
    assert "256" in refusal("firmware", "unpack", tmp_path / "image")


def lines(count=1, **keys):
    return lambda: f"{json.dumps(CASE | keys)}\n" * count


CASE_FILES = {
    "long.toml": (lambda: "#" * ((256 << 10) + 1), "larger than 256"),
    "long.jsonl": (lambda: json.dumps(CASE).ljust((8 << 20) + 1), "8.0 MiB"),
    "many.jsonl": (lines(10_001), "10000 cases"),
    "mutants.jsonl": (lines(9999, mutate=9999), "10000 cases"),
    "product.jsonl": (lines(values={f"v{n}": ["a", "b"] for n in range(64)}), "10000 cases"),
    "names.jsonl": (lines(values={f"v{n}": "a" for n in range(257)}), "256 names"),
    "bodies.jsonl": (lines(100, body="x" * 80_000, mutate=99), "64.0 MiB"),
    "headers.jsonl": (lines(headers={"a": "x" * (7 << 20)}, mutate=9000), "64.0 MiB"),
    "copies.jsonl": (lines(body="x" * (7 << 20), values={"a": [*range(9000)]}), "64.0 MiB"),
    "filled.jsonl": (
        lines(body="{a}" * 99_000, values={"a": "{b}" * 9, "b": "x" * 999}),
        "8.0 MiB",
    ),
    "keys.jsonl": (lines(**{"k" * (4 << 20): [0] * 190_000}), "unknown key"),
}


@pytest.mark.parametrize("name", CASE_FILES)
def test_a_file_of_cases(refusal, tmp_path, name):
    text, expected = CASE_FILES[name]
    (image := tmp_path / "image").write_bytes(images.tar(images.FILES))
    (cases := tmp_path / name).write_text(text())
    assert expected in refusal("firmware", "test", image, "--cases", cases)
