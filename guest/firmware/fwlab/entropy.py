"""The entropy curve, which tells code from compressed or encrypted data."""

import math
import zlib
from collections import Counter

POINTS = 256
SAMPLE = 4096


def curve(data: bytes) -> list[float]:
    """Bits a byte, from a sample at each of up to POINTS even steps."""
    step = max(SAMPLE, -(-len(data) // POINTS))
    points = []
    for at in range(0, max(len(data) - SAMPLE, 0) + 1, step):
        sample = data[at : at + SAMPLE]
        shares = [count / len(sample) for count in Counter(sample).values()]
        points.append(round(abs(sum(share * math.log2(share) for share in shares)), 3))
    return points


def looks_random(points: list[float]) -> bool:
    return sum(point > 7.9 for point in points) >= 0.9 * len(points)


def has_random_stretch(data: memoryview) -> bool:
    """Whether 64 KiB or more look compressed or encrypted."""
    samples = (data[at : at + SAMPLE] for at in range(0, len(data) - SAMPLE, 8 * SAMPLE))
    packed = bytes(len(zlib.compress(sample, 1)) > SAMPLE for sample in samples)
    return b"\1\1\1" in packed
