"""Real HTTP servers on loopback."""

import socket
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Seen:
    method: str
    target: str
    headers: dict
    body: bytes


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server.site
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.seen = Seen(
            self.command, self.path, {k.lower(): v for k, v in self.headers.items()}, body
        )
        site.requests.append(self.seen)
        route = site.routes.get(self.path.partition("?")[0], site.fallback)
        with suppress(OSError):
            route(self)

    do_POST = do_CONNECT = do_GET

    def reply(self, body=b"", content_type="text/html; charset=utf-8", status=200, headers=None):
        body = body.encode() if isinstance(body, str) else body
        fields = {"Content-Type": content_type, "Content-Length": len(body), **(headers or {})}
        lines = [f"{name}: {value}\r\n" for name, value in fields.items() if value is not None]
        self.wfile.write(f"HTTP/1.1 {status} X\r\n{''.join(lines)}\r\n".encode("latin-1") + body)

    def raw(self, data):
        """Sends bytes as they are. The connection closes when the route returns."""
        self.close_connection = True
        self.wfile.write(data)

    def hang(self):
        """Until the client hangs up, which `site.hung_up` then counts."""
        self.close_connection = True
        self.server.site.hanging.release()
        with suppress(OSError):
            self.connection.recv(1)
        self.server.site.hung_up.release()

    def log_message(self, *args):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 512

    def server_bind(self):  # the inherited one looks up the host's name
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()

    def verify_request(self, request, client_address):
        self.site.connections += 1
        return True

    def handle_error(self, request, client_address):
        pass


class Site:
    """`routes` maps a path to a function that takes the request's handler."""

    def __init__(self, host="127.0.0.1", tls=None):
        self.routes = {}
        self.fallback = lambda request: request.reply("No such page", "text/plain", 404)
        self.requests = []
        self.connections = 0
        self.hanging = threading.Semaphore(0)
        self.hung_up = threading.Semaphore(0)
        self._server = _Server((host, 0), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(
                self._server.socket, server_side=True, do_handshake_on_connect=False
            )
        self.port = self._server.server_address[1]
        self.url = f"{'https' if tls else 'http'}://{host}:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def route(self, path, function):
        self.routes[path] = function
        return self.url + path

    def page(self, path, *args, **kwargs):
        return self.route(path, lambda request: request.reply(*args, **kwargs))

    def redirect(self, path, location, status=302):
        return self.page(path, status=status, headers={"Location": location})

    def hits(self, path):
        return sum(seen.target.partition("?")[0] == path for seen in self.requests)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()


def closed_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
