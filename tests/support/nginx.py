"""Debian's nginx on loopback, which tests/api/prepare/nginx.sh unpacks."""

import socket
import subprocess
from contextlib import contextmanager, suppress

from tests.support import BUILD, wait_for

CONFIGURATION = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log access.log;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    server {{
        listen 127.0.0.1:{port};
        location /Lab/ {{ proxy_pass {upstream}/; {settings} }}
    }}
}}
"""


@contextmanager
def nginx(folder, upstream, settings=""):
    """Gives the URL, with a sub-path, of a plain `proxy_pass`. Its logs are in `folder`."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    text = CONFIGURATION.format(port=port, upstream=upstream, settings=settings)
    (folder / "nginx.conf").write_text(text)

    def listens():
        assert process.poll() is None, (folder / "error.log").read_text()
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    words = [BUILD / "nginx/usr/sbin/nginx", "-p", folder, "-c", "nginx.conf", "-e", "error.log"]
    with subprocess.Popen(words) as process:
        try:
            wait_for(listens)
            yield f"http://127.0.0.1:{port}/Lab"
        finally:
            process.kill()
