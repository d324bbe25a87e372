"""depends.py DEB: prints each package that it depends on and that this system lacks."""

import re
import subprocess
import sys


def output(*command: str) -> str:
    return subprocess.run(command, capture_output=True, check=True).stdout.decode(errors="replace")


def names_in(text: str) -> list[str]:
    return re.findall(r"(?:^|[,|])\s*([a-z0-9][a-z0-9+.-]+)", text)


present = set(names_in(output("dpkg-query", "-Wf", "${Package},${Provides},")))
for group in output("dpkg-deb", "-W", "--showformat=${Pre-Depends},${Depends}", sys.argv[1]).split(
    ","
):
    choices = names_in(group)
    if choices and present.isdisjoint(choices):
        print(choices[0])
