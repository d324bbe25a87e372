"""prepare.py TYPE FILE: puts a sample in place without running any of it, and prints its plan."""

import dataclasses
import json
import os
import sys
from pathlib import Path

from plan import PROJECT, Plan


def plan_for(kind: str, sample: Path) -> Plan:
    """Imports only what the type needs, since each template has other libraries."""
    if kind in ("npm", "vsix"):
        import plan_node

        return plan_node.plan_npm(sample) if kind == "npm" else plan_node.plan_vsix(sample)
    if kind in ("wheel", "sdist"):
        from plan_python import plan_python

        return plan_python(sample, kind == "wheel")
    if kind == "container-image":
        from plan_image import plan_image

        return plan_image(sample)
    import plan_other

    return {
        "gem": plan_other.plan_gem,
        "jar": plan_other.plan_jar,
        "desktop": plan_other.plan_desktop,
        "script": plan_other.plan_php,
        "office": plan_other.plan_office,
    }[kind](sample)


def main() -> None:
    kind, sample = sys.argv[1], Path(sys.argv[2])
    os.makedirs(PROJECT, exist_ok=True)
    try:
        plan = plan_for(kind, sample)
    except Exception as error:  # Each format's library has errors of its own.
        plan = Plan()
        plan.leave_out(sample.name, f"it cannot be set up: {str(error)[:300] or repr(error)}")
    text = json.dumps(dataclasses.asdict(plan), ensure_ascii=False)
    sys.stdout.buffer.write(text.encode(errors="replace"))


main()
