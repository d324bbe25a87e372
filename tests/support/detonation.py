"""Samples, and ways to look at their reports."""

import struct

from tests.support import BUILD
from tests.support.schemas import validate

TOOLS = BUILD / "detonation-tools"  # Filled by tests/detonation/prepare/tools.sh.

# Each exits with 7; the 32-bit x86 one first creates /tmp/x. (machine, bits, order, flags, code)
PROGRAMS = {
    # push "/x"; push "/tmp"; creat(esp, 0644); exit(7)
    "x86": (3, 32, "<", 0, "682f780000 682f746d70 89e3 b9a4010000 6a0858 cd80 6a075b 6a0158 cd80"),
    "arm": (40, 32, "<", 0x05000000, "0700a0e3 0170a0e3 000000ef"),
    "aarch64": (183, 64, "<", 0, "e00080d2 a80b80d2 010000d4"),
    "mips": (8, 32, ">", 0x1000, "24040007 24020fa1 0000000c"),
    "mipsel": (8, 32, "<", 0x1000, "07000424 a10f0224 0c000000"),
    "ppc": (20, 32, ">", 0, "38600007 38000001 44000002"),
    "m68k": (4, 32, ">", 0, "7001 7207 4e40"),
    "sh4": (42, 32, "<", 0, "01e3 07e4 11c3"),
    "sparc": (2, 32, ">", 0, "90102007 82102001 91d02010"),
    "riscv64": (243, 64, "<", 0, "13057000 9308d005 73000000"),
}


def tiny_elf(arch):
    machine, bits, order, flags, code = PROGRAMS[arch]
    code = bytes.fromhex(code)
    word, header, segment = ("I", 52, 32) if bits == 32 else ("Q", 64, 56)
    base, size = 0x400000, header + segment + len(code)
    ident = b"\x7fELF" + bytes([bits // 32, 1 if order == "<" else 2, 1]) + bytes(9)
    fields = (2, machine, 1, base + header + segment, header, 0, flags, header, segment, 1, 0, 0, 0)
    load = (
        struct.pack(f"{order}8I", 1, 0, base, base, size, size, 5, 0x10000)
        if bits == 32
        else struct.pack(f"{order}2I6Q", 1, 5, 0, base, base, size, size, 0x10000)
    )
    return ident + struct.pack(f"{order}2HI3{word}I6H", *fields) + load + code


class Detonator:
    """Runs bytes, or the text of a bash script, and returns the validated report."""

    def __init__(self, cli, folder):
        self.cli, self.folder, self.out = cli, folder, folder / "out"

    def __call__(self, sample, *flags, name="sample"):
        path = self.folder / name
        path.write_bytes(
            sample if isinstance(sample, bytes) else f"#!/bin/bash\n{sample}\n".encode()
        )
        patience = () if "--timeout" in flags else ("--timeout", 600)
        return validate(self.cli.json("detonate", path, "--out", self.out, *patience, *flags))

    def content(self, file):
        return (self.out / file["stored"]).read_bytes()


def signatures(report):
    return {signature["id"] for signature in report["signatures"]}


def files(report):
    return {file["path"]: file for file in report["files"]}


def commands(report):
    return [" ".join(process["argv"]) for process in report["processes"] if not process["forked"]]
