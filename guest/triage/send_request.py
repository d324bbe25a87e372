#!/usr/bin/python3 -I
"""send-request FILE [[https://]HOST:PORT]

Sends the raw HTTP request in FILE to the target, and prints the answer. Its Host header stays as it
is. Without an address, it goes to that header's port if the target listens there, or else to the
target's only port.
"""

import codecs
import gzip
import http.client
import re
import socket
import ssl
import sys
from pathlib import Path

PLACES = Path("/var/triage/ports")  # The target's host name, and its ports.
TLS_PORTS = (443, 8443)


def tidy(raw: bytes) -> bytes:
    """Undoes what an editor or a mail does to a request, and no more."""
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raw = raw.decode("utf-16").encode()
    raw = raw.removeprefix(codecs.BOM_UTF8).lstrip()
    head, *rest = re.split(rb"\r?\n\r?\n", raw, maxsplit=1)
    body = b"".join(rest)
    has_bare_ends = not raw.partition(b"\n")[0].endswith(b"\r")
    lines = re.split(rb"\n" if has_bare_ends else rb"\r\n", head.rstrip(b"\r\n"))
    lines[0] = re.sub(rb" HTTP/[23](\.0)?$", b" HTTP/1.1", lines[0])
    head = b"\r\n".join(lines)
    is_framed = re.search(rb"(?im)^transfer-encoding\b", head) or re.search(
        rb"(?m)^[A-Z]+ \S+ HTTP/1", body
    )
    if has_bare_ends and (is_framed or re.search(rb"(?im)^content-type: *multipart/", head)):
        body = re.sub(rb"\r?\n", b"\r\n", body)
    elif not is_framed:
        body = (
            body.rstrip(b"\r\n")
            if not re.search(rb"(?im)^content-length: *%d\r?$" % len(body), head)
            else body
        )
    # Several lengths, or one beside chunks or a second request, may be the point of the PoC.
    length = re.compile(rb"(?i)\r\ncontent-length: *\d+(?=\r|$)")
    if not is_framed and len(length.findall(head)) == 1:
        head = length.sub(b"\r\nContent-Length: %d" % len(body), head)
    elif not is_framed and body and b"content-length" not in head.lower():
        head += b"\r\nContent-Length: %d" % len(body)
    return head + b"\r\n\r\n" + body


def address_for(request: bytes) -> str:
    host, *ports = PLACES.read_text().split()
    named = re.search(rb"(?im)^host: *[^\s:]+(?::(\d+))?", request)
    wanted = [named[1].decode()] if named and named[1] else ["80", "443"]
    fitting = [port for port in wanted if port in ports] or ports
    if not fitting:
        sys.exit("the target listens on no port; give it a `start`")
    if len(fitting) > 1 and fitting is ports:
        sys.exit(
            f"the target listens on {', '.join(ports)};"
            f' choose with command = "{sys.argv[0]} {{poc}} {host}:PORT"'
        )
    return f"{'https' if int(fitting[0]) in TLS_PORTS else 'http'}://{host}:{fitting[0]}"


def main() -> None:
    request = tidy(Path(sys.argv[1]).read_bytes())
    scheme, _, place = (sys.argv[2] if sys.argv[2:] else address_for(request)).rpartition("://")
    host, _, port = place.rpartition(":")
    peer = socket.create_connection((host, int(port)))
    if scheme == "https":
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        peer = context.wrap_socket(peer)
    peer.sendall(request)
    answer = http.client.HTTPResponse(peer, method=request.split()[0].decode())
    try:
        answer.begin()
        print(
            f"HTTP/{answer.version / 10} {answer.status} {answer.reason}\n{answer.headers}",
            end="",
            flush=True,
        )
        body = answer.read()
    except http.client.IncompleteRead as cut:
        body = cut.partial
    except (http.client.HTTPException, ConnectionError) as error:
        sys.exit(f"the target gave no HTTP answer: {error}")
    encoding = answer.getheader("Content-Encoding", "identity")
    if encoding not in ("gzip", "identity"):
        raise ValueError(f"cannot read an answer in {encoding}; remove that from Accept-Encoding")
    sys.stdout.buffer.write(gzip.decompress(body) if encoding == "gzip" else body)


main()
