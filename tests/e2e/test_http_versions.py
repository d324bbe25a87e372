"""What monitors and proxies send. `scripts/test api` has a real nginx."""

import socket

import pytest

from tests.support.server import serving


def ask(server, request):
    connection = socket.create_connection(server.address, timeout=120)
    connection.sendall(f"{request}\r\n\r\n".encode())
    return connection


def test_head_answers_as_get_does_where_no_key_is_needed(empty):
    with serving(empty) as server:
        with ask(server, "HEAD /healthz HTTP/1.0") as raw, raw.makefile("rb") as reply:
            head, _, body = reply.read().partition(b"\r\n\r\n")
        assert head.startswith(b"HTTP/1.1 200") and body == b""
        assert server.call("HEAD", "/", key=None).status == 200
        assert server.call("HEAD", "/apiv2/tasks/delete/1/").status == 405


def test_http_1_0_gets_no_chunks_and_a_cut_stream_is_an_error(empty):
    with serving(empty) as server:
        request = f"POST /v1/console/links HTTP/1.0\r\nAuthorization: Bearer {server.key}"
        with ask(server, request) as raw, raw.makefile("rb") as reply:
            head = b"".join(iter(reply.readline, b"\r\n"))
            assert b"chunked" not in head and reply.readline() == b"event: link\n"
            assert b": keep-alive\n" in iter(reply.readline, b"")
            empty("key", "rm", "tests")
            with pytest.raises(ConnectionResetError):
                reply.read()
