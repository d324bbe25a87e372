"""feed.py CATALOG CACHE PATH: reduces the NVD's JSON 2.0 files to the products that we can name.

It prints the file that holds the result (src/jobs/firmware/judge/vulnerabilities.h).
"""

import gzip
import hashlib
import json
import lzma
import os
import sys
import tomllib
import zlib
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

Json = dict[str, Any]
BOUNDS = {
    "versionStartIncluding": "from",
    "versionStartExcluding": "after",
    "versionEndIncluding": "through",
    "versionEndExcluding": "before",
}
METRICS = ("cvssMetricV31", "cvssMetricV40", "cvssMetricV30", "cvssMetricV2")
MAX_SUMMARY = 200


def records_in(file: Path) -> list[Json]:
    """A feed or an answer of the NVD's API, or one record by itself."""
    data = file.read_bytes()
    if file.suffix in (".gz", ".xz"):
        data = gzip.decompress(data) if file.suffix == ".gz" else lzma.decompress(data)
    document = json.loads(data)
    if "vulnerabilities" in document:
        return [item["cve"] for item in document["vulnerabilities"]]
    records: list[Json] = document.get("cve_items", [document])
    return records


def ranges_in(configuration: Json, products: set[str]) -> Iterator[Json]:
    matches = [match for node in configuration["nodes"] for match in node["cpeMatch"]]
    platforms = [match["criteria"] for match in matches if not match["vulnerable"]]
    if platforms and not any(":linux_kernel:" in platform for platform in platforms):
        return  # It applies only on some other system, or on some vendor's device.
    for match in matches:
        _, _, *names, version, update = match["criteria"].split(":")[:7]
        bounds = {ours: match[theirs] for theirs, ours in BOUNDS.items() if theirs in match}
        if version not in ("*", "-"):
            exact = version if update in ("*", "-") else f"{version}-{update}"
            bounds = {"from": exact, "through": exact}
        if match["vulnerable"] and bounds and ":".join(names) in products:
            yield {"product": ":".join(names), **bounds}


def reduce_record(record: Json, products: set[str]) -> Json:
    metrics = [one for name in METRICS for one in record.get("metrics", {}).get(name, [])]
    texts = [one["value"] for one in record.get("descriptions", []) if one["lang"] == "en"]
    configurations = [] if record.get("vulnStatus") == "Rejected" else record.get("configurations")
    return {
        "id": record["id"],
        "score": metrics[0]["cvssData"]["baseScore"] if metrics else None,
        "summary": " ".join("".join(texts[:1]).split())[:MAX_SUMMARY],
        "ranges": [one for each in configurations or [] for one in ranges_in(each, products)],
    }


def reduce_files(files: list[Path], products: set[str]) -> Json:
    """Of two copies of a record, as in a year's file and in `modified`, the newer one counts."""
    newest: dict[str, tuple[str, Json | None]] = {}
    for file in files:
        try:
            for record in records_in(file):
                changed = datetime.fromisoformat(record["lastModified"]).isoformat()
                if changed >= newest.get(record["id"], ("",))[0]:
                    kept = reduce_record(record, products)
                    newest[record["id"]] = changed, kept if kept["ranges"] else None
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            sys.exit(f"{file} is not in the NVD's format JSON 2.0 ({error})")
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            sys.exit(f"cannot read {file}: {error}")
    if not newest:
        sys.exit("the feed has no record")
    return {
        "updated": max(changed for changed, _ in newest.values())[:10],
        "records": len(newest),
        "kept": [record for _, (_, record) in sorted(newest.items()) if record],
    }


def main(catalog: Path, cache: Path, path: Path) -> None:
    if not path.exists():
        sys.exit(f"there is no feed at {path}")
    endings = (".json", ".json.gz", ".json.xz")
    files = (
        sorted(f for f in path.rglob("*") if f.name.endswith(endings)) if path.is_dir() else [path]
    )
    names = (name for row in tomllib.loads(catalog.read_text()).values() for name in row["cpe"])
    products = {name if name.count(":") == 2 else f"a:{name}" for name in names}
    inputs = (file.resolve() for file in (*files, catalog, Path(__file__)))
    stamps = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in inputs]
    result = cache / f"{hashlib.sha256(repr(stamps).encode()).hexdigest()[:16]}.json"
    if not result.exists():
        cache.mkdir(parents=True, exist_ok=True)
        draft = result.with_suffix(f".{os.getpid()}")
        draft.write_text(json.dumps(reduce_files(files, products), separators=(",", ":")))
        draft.rename(result)
    print(result)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
