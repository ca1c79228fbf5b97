"""The explorer on a port of this machine."""

import errno
import secrets
import socket

import uvicorn

from dsmstore.errors import UsageError
from dsmstore.explorer.explored import Explored
from dsmstore.explorer.guard import HOST, Guard
from dsmstore.explorer.routes import application

USUAL_PORT = 8712  # so that bookmarks outlast a restart


class Server:
    """Listens as soon as it is created, so its address can be opened before `run` is called."""

    def __init__(self, explored: Explored, port: int | None = None) -> None:
        self._socket, token = _listen(port), secrets.token_urlsafe(32)
        port = self._socket.getsockname()[1]
        self.address = f"http://{HOST}:{port}/?token={token}"
        app = Guard(application(explored, lambda: self._server.should_exit), port, token)
        self._server: uvicorn.Server = uvicorn.Server(
            uvicorn.Config(app, log_config=None, access_log=False, proxy_headers=False, ws="none", lifespan="off")
        )

    def run(self) -> None:
        """Answer requests until Ctrl-C is pressed or `stop` is called."""
        self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True


def _listen(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server((HOST, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be used ({error.strerror})"
        raise UsageError(f"Port {port} {cause}. Give another --port, or none.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # otherwise a small response is delayed by 40 ms
    return listener
