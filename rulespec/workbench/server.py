"""The web server: a bench in, one page on the loopback address out.

Every request must have the token in its path and this server's own name as its Host. One that
changes anything must also come from this page, by its Origin.
"""

from __future__ import annotations

import errno
import json
import secrets
import socket
import sys
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rulespec.engine import IllegalMove
from rulespec.workbench.bench import Bench
from rulespec.workbench.calls import BadCall
from rulespec.workbench.folder import Conflict
from rulespec.workbench.jobs import explained
from rulespec_compiler.diagnostics import RulesError, UsageError

HOST = "127.0.0.1"
STATIC = Path(__file__).with_name("static")
MOST_BYTES = 8_000_000

# Windows lets other programs change what `mimetypes` would answer.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self.app, self.token = app, token
        self.hosts = {f"{HOST}:{port}", f"localhost:{port}"}

    def admits(self, scope: Scope) -> bool:
        headers = Headers(scope=scope)
        host, origin = headers.get("host"), headers.get("origin")
        given = scope["path"].removeprefix("/").partition("/")[0].encode(errors="replace")
        return (
            host in self.hosts
            and (origin == f"http://{host}" or (origin is None and scope["method"] == "GET"))
            and secrets.compare_digest(given, self.token.encode())
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = PlainTextResponse("Open the address that `rulespec serve` printed.", 403)
        await (self.app if self.admits(scope) else refusal)(scope, receive, guarded)


def _answer(bench: Bench, name: str, body: bytes) -> Response:
    try:
        try:
            arguments = json.loads(body)
        except (ValueError, RecursionError):
            raise BadCall("The request is not JSON.") from None
        result = bench.call(name, arguments)
    except Exception as problem:
        message = str(problem) if isinstance(problem, IllegalMove) else explained(problem)
        is_expected = isinstance(problem, UsageError | RulesError | IllegalMove | OSError)
        status = 409 if isinstance(problem, Conflict) else 400 if is_expected else 500
        return JSONResponse({"error": message.encode(errors="replace").decode()}, status)
    if isinstance(result, bytes):
        return Response(result, media_type="application/octet-stream")
    return Response(json.dumps(result), media_type="application/json")


def application(bench: Bench, token: str, port: int) -> ASGIApp:
    static = {p.relative_to(STATIC).as_posix(): p for p in STATIC.rglob("*") if p.suffix in _TYPES}

    async def file(request: Request) -> Response:
        path = static.get(request.path_params["name"] or "index.html")
        if path is None:
            return PlainTextResponse("There is no such page.", 404)
        return FileResponse(path, media_type=_TYPES[path.suffix])

    async def call(request: Request) -> Response:
        body = bytearray()
        try:
            async for chunk in request.stream():
                body += chunk
                if len(body) > MOST_BYTES:
                    return JSONResponse({"error": "That is too large for the workbench."}, 413)
        except ClientDisconnect:
            return Response(status_code=400)
        return await run_in_threadpool(_answer, bench, request.path_params["name"], bytes(body))

    routes = [
        Route(f"/{token}/api/{{name}}", call, methods=["POST"]),
        Route(f"/{token}/{{name:path}}", file),
    ]
    return Guard(Starlette(routes=routes), token, port)


class Server:
    """Listens from the moment it is made. Port 0 is any free one."""

    def __init__(self, bench: Bench, port: int = 0) -> None:
        self.bench = bench
        self._socket = socket.socket()
        try:
            if sys.platform != "win32":
                self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._socket.bind((HOST, port))
            self._socket.listen()
        except OSError as problem:
            self._socket.close()
            reason = "it is in use" if problem.errno == errno.EADDRINUSE else problem.strerror
            raise UsageError(
                f"Port {port} cannot be opened: {reason}. Leave `--port` out."
            ) from None
        port, token = self._socket.getsockname()[1], secrets.token_urlsafe(18)
        self.address = f"http://{HOST}:{port}/{token}/"
        config = uvicorn.Config(
            application(bench, token, port),
            log_config=None,
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=1,
        )
        self._uvicorn = uvicorn.Server(config)

    def run(self) -> None:
        """Until `stop` or Ctrl-C."""
        try:
            self._uvicorn.run([self._socket])
        finally:
            self.bench.close()

    def stop(self) -> None:
        self._uvicorn.should_exit = True
