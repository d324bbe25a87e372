"""What the bytes outside the root filesystem say of themselves: kernels, loaders and systems."""

import re
from dataclasses import dataclass, field

KERNEL = re.compile(rb"Linux version (\d+\.\d+[\w.+-]{0,60}) \(")
INIT = re.compile(rb"init=(/[\w./-]{1,100})")
COMMAND_LINE = re.compile(rb"root=(?:/dev/|\d+:|ubi)[ -~]{1,1000}")
PARTITIONS = re.compile(rb"mtdparts=[\w.-]{1,40}:([\w@,()+. -]{5,1000})")
# By component: its version, or a group that is empty.
OTHERS = {
    "u-boot": re.compile(rb"U-Boot (?:SPL )?(\d+\.\d+(?:\.\d+)?)[\w.+-]{0,60} \("),
    "vxworks": re.compile(rb"VxWorks ?(\d\.\d(?:\.\d+)*)"),
    "esp-idf": re.compile(rb"\x32\x54\xcd\xab.{108}v(\d+\.\d+(?:\.\d+)?)", re.DOTALL),
}
SYSTEMS = {
    "VxWorks": (b"VxWorks", b"WIND version "),
    "eCos": (b"eCos ", b"/ecos/", b"cyg_thread_", b"cyg_net_init"),
    "ESP32": (b"/esp-idf/", b"esp_image"),
}


@dataclass
class Banners:
    versions: set[tuple[str, str]] = field(default_factory=set)
    inits: list[str] = field(default_factory=list)
    command_line: str = ""  # The one that is built into the kernel.
    partitions: str = ""  # As in the kernel's argument `mtdparts`.
    system: str = ""  # If it is not Linux.

    def note(self, data: bytes) -> None:
        for name, pattern in OTHERS.items():
            if banner := pattern.search(data):
                self.versions.add((name, banner[1].decode()))
        for name, marks in SYSTEMS.items():
            if not self.system and any(mark in data for mark in marks):
                self.system = name
        kernel = KERNEL.search(data)
        is_first_kernel = kernel and all(name != "linux" for name, _ in self.versions)
        if (is_first_kernel or not self.partitions) and (table := PARTITIONS.search(data)):
            self.partitions = table[1].decode()
        if kernel:
            self.versions.add(("linux", kernel[1].decode()))
        if is_first_kernel:
            self.inits = [init.decode() for init in INIT.findall(data)[:4]]
            if line := COMMAND_LINE.search(data):
                before = data[max(line.start() - 1000, 0) : line.start()]
                whole = re.split(rb"[^ -~]", before)[-1] + line[0]
                self.command_line = whole.decode().removeprefix("CMDLINE:")
