"""http_status.py PCAP OFFSET HOST

Prints the status line of the last final HTTP answer after OFFSET in a capture of Ethernet frames.
If HOST is not empty, only its answers count.
"""

import re
import socket
import struct
import sys
import time
from collections.abc import Iterator
from pathlib import Path

FILE_HEADER, ETHERNET, TCP, KEPT = 24, 14, 6, 200
ANSWER = re.compile(rb"(?s)(?:HTTP/1.. 10[023].*?\r\n\r\n)*(HTTP/1.. (?!10[023])\d{3})")


def frames_of(file: Path, offset: int) -> Iterator[bytes]:
    with file.open("rb") as capture:
        capture.seek(FILE_HEADER)
        while len(header := capture.read(16)) == 16:
            is_new = capture.tell() > offset
            frame = capture.read(struct.unpack_from("<I", header, 8)[0])
            if is_new and len(frame) > ETHERNET + 40:
                yield frame


def segments_of(frames: Iterator[bytes]) -> Iterator[tuple[bytes, bytes, bytes]]:
    """Each one's sender, its two ports and its data."""
    for frame in frames:
        kind, packet = frame[12:ETHERNET], frame[ETHERNET:]
        if kind == b"\x08\x00" and packet[9] == TCP:
            sender = packet[12:16]
            segment = packet[(packet[0] & 15) * 4 : int.from_bytes(packet[2:4]) or None]
        elif kind == b"\x86\xdd" and packet[6] == TCP:
            sender, segment = packet[8:24], packet[40:]
        else:
            continue
        if len(segment) > 12 and (data := segment[(segment[12] >> 4) * 4 :]):
            yield sender, segment[:4], data


def main() -> None:
    file, offset, host = Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
    source = socket.inet_aton(socket.gethostbyname(host)) if host else b""
    for _ in range(20):  # tcpdump may still be writing.
        size = file.stat().st_size
        time.sleep(0.2)
        if file.stat().st_size == size:
            break
    # What each side has sent since the other last did. Only its start can be a status line.
    turns: dict[bytes, bytes] = {}
    last = b""
    for sender, ports, data in segments_of(frames_of(file, offset)):
        turns[ports[2:] + ports[:2]] = b""
        before = turns.get(ports, b"")
        turns[ports] = (before + data)[:KEPT]
        answer = ANSWER.match(turns[ports])
        if answer and not ANSWER.match(before) and sender.startswith(source):
            last = answer[1]
    sys.stdout.buffer.write(last)


main()
