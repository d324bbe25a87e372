"""A raw dump of NAND flash, in which spare bytes follow each page. It has no magic number."""

from ..limits import Budget
from .base import Format, Found

PAGES = ((2048, 64), (2048, 128), (4096, 128), (4096, 224), (4096, 256), (512, 16))


def format_for(page: int, spare: int) -> Format:
    def read(data: memoryview, _: Budget) -> Found:
        pages = b"".join(data[at : at + page] for at in range(0, len(data), page + spare))
        return Found(len(data), f"{spare} spare bytes after each {page}", [("", pages)])

    return Format("nand", (), read)
