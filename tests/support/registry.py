"""A registry for npm, PyPI, Maven and Go on loopback, which remembers what it was asked."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.specimens import npm_package, wheel


class Registry:
    def __init__(self):
        self.pages, self.requests, self.releases, self.times = {}, [], {}, {}
        registry = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                registry.requests.append((self.path, self.headers["Authorization"]))
                body = registry.pages.get(self.path)
                self.send_response(404 if body is None else 200)
                self.send_header("Content-Length", len(body or b""))
                self.end_headers()
                self.wfile.write(body or b"")

            def log_message(self, *_words):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        self.env = {"npm_config_registry": self.url, "PIP_INDEX_URL": self.url + "/simple"}
        self.env["GOPROXY"] = self.url + "/go,direct"
        threading.Thread(target=self.server.serve_forever, daemon=True).start()

    def add_npm(self, name, version, files=None, day=None, **fields):
        path = f"/{name}/-/{version}.tgz"
        self.pages[path] = npm_package(files or {"index.js": ""}, name, version, **fields)
        dist = {"tarball": self.url + path, "shasum": hashlib.sha1(self.pages[path]).hexdigest()}
        versions = self.releases.setdefault(name, {})
        versions[version] = {"name": name, "version": version, "dist": dist, **fields}
        times = self.times.setdefault(name, {})
        times |= {version: day + "T12:00:00Z"} if day else {}
        listing = {"versions": versions, "dist-tags": {"latest": version}, "time": times}
        self.pages["/" + name.replace("/", "%2f")] = json.dumps(listing).encode()

    def add_wheel(self, name, version, files, tag="py3-none-any", day=None, **fields):
        file = f"{name}-{version}-{tag}.whl"
        self.add_python_file(name, file, wheel(files, name, version, **fields), day)

    def add_python_file(self, name, file, content, day=None):
        self.pages["/files/" + file] = content
        time = f' data-upload-time="{day}T12:00:00Z"' if day else ""
        page = f"/simple/{name}/"
        self.pages[page] = (
            self.pages.get(page, b"") + f'<a href="../../files/{file}"{time}>x</a>'.encode()
        )

    def add_jar(self, name, version, body=""):
        """Of the group `toy`. `body` goes in its POM."""
        start = f"/maven/toy/{name}/{version}/{name}-{version}"
        self.pages[start + ".pom"] = f'<project xmlns="urn:pom">{body}</project>'.encode()
        self.pages[start + ".jar"] = start.encode()

    def add_module(self, name, version, manifest=""):
        start = f"/go/{name}/@v/{version}"
        self.pages[start + ".info"] = json.dumps({"Version": version}).encode()
        self.pages[start + ".mod"] = f"module {name}\n{manifest}".encode()
        self.pages[start + ".zip"] = start.encode()

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        self.server.shutdown()
