"""The SDK as a package."""

import shutil
import subprocess
import zipfile

from tests.support import ROOT


def test_the_wheel_installs_and_works_outside_the_checkout(own, tools, tmp_path):
    pip = [tools / "venv/bin/pip", "--quiet"]
    source = shutil.copytree(ROOT / "sdk", tmp_path / "source")
    subprocess.run([*pip, "wheel", "--no-build-isolation", "-w", tmp_path, source], check=True)
    [wheel] = tmp_path.glob("*.whl")
    assert "blastcell/py.typed" in zipfile.ZipFile(wheel).namelist()
    subprocess.run([*pip, "install", "--no-index", "-t", tmp_path / "site", wheel], check=True)
    script = "import blastcell\nwith blastcell.Sandbox.create() as s: print(s.exec('id -u').stdout)"
    environment = own.env | {"PYTHONPATH": str(tmp_path / "site")}
    printed = subprocess.check_output(["python3", "-c", script], env=environment, cwd="/")
    assert printed.strip() == b"0"
