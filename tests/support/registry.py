"""A registry for npm and PyPI on loopback, which remembers what it was asked."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.specimens import npm_package, wheel


class Registry:
    def __init__(self):
        self.pages, self.requests, self.releases = {}, [], {}
        registry = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                registry.requests.append((self.path, self.headers["Authorization"]))
                body = registry.pages.get(self.path)
                self.send_response(404 if body is None else 200)
                self.end_headers()
                self.wfile.write(body or b"")

            def log_message(self, *_words):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        self.env = {"npm_config_registry": self.url, "PIP_INDEX_URL": self.url + "/simple"}
        threading.Thread(target=self.server.serve_forever, daemon=True).start()

    def add_npm(self, name, version, files=None, **fields):
        path = f"/{name}/-/{version}.tgz"
        self.pages[path] = npm_package(files or {"index.js": ""}, name, version, **fields)
        dist = {"tarball": self.url + path, "shasum": hashlib.sha1(self.pages[path]).hexdigest()}
        versions = self.releases.setdefault(name, {})
        versions[version] = {"name": name, "version": version, "dist": dist, **fields}
        listing = {"versions": versions, "dist-tags": {"latest": version}}
        self.pages["/" + name.replace("/", "%2f")] = json.dumps(listing).encode()

    def add_wheel(self, name, version, files, tag="py3-none-any", **fields):
        file = f"{name}-{version}-{tag}.whl"
        self.pages["/files/" + file] = wheel(files, name, version, **fields)
        page = f"/simple/{name}/"
        self.pages[page] = (
            self.pages.get(page, b"") + f'<a href="../../files/{file}">x</a>'.encode()
        )

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        self.server.shutdown()
