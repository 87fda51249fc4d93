"""The HTTP API: `POST /v1/<operation>`, its OpenAPI document, MCP, the health check, vitals and metrics."""

from collections.abc import Callable
from pkgutil import resolve_name
from tempfile import TemporaryFile
from typing import Any

from anyio import to_thread
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from bellpull.assistant.books.request_body import read_arguments
from bellpull.core.callers import Caller, Role
from bellpull.core.config.sections import ServerConfig
from bellpull.core.errors import BellpullError, Invalid, NotFound, Unavailable
from bellpull.core.json_input import CARRIES_BOOK, CARRY_FILES, read_object
from bellpull.core.operations.tokens import Credentials
from bellpull.core.text.masking import mask
from bellpull.integrations.webhooks.receiver import InboundReceiver
from bellpull.server.api.calls import Calls
from bellpull.server.api.guard import HostGuard, bearer_token, copy_body, lateness, open_request, read_body, refusal
from bellpull.server.api.inbound import InboundRoutes
from bellpull.server.api.openapi import openapi
from bellpull.server.health.operations import Vitals, database_problem
from bellpull.server.web.site import Site


def build_app(
    calls: Calls,
    credentials: Credentials,
    config: ServerConfig,
    advancing: Callable[[], bool],
    site: Site,
    inbound: InboundReceiver,
) -> Starlette:
    async def call(request: Request) -> Response:
        if request.url.query:
            raise Invalid("Arguments cannot go in the URL.", "Send them as a JSON object in the body.")
        name = request.path_params["name"]
        return await vitals(request) if name == "self_vitals" else JSONResponse(await answer(request, name))

    async def answer(request: Request, name: str) -> dict[str, Any]:
        caller = await to_thread.run_sync(credentials.identify, bearer_token(request), "http")
        # Only the owner may send as much as a book.
        if name == CARRIES_BOOK and caller.is_owner:
            return await import_book(request, caller)
        body = await read_body(request, name if name in CARRY_FILES else "")
        arguments = read_object(body, "The request") if body.strip() else {}
        return await calls.call(caller, name, arguments, open_request(request, credentials, "http"), lateness(request))

    async def import_book(request: Request, caller: Caller) -> dict[str, Any]:
        try:
            with TemporaryFile() as body:
                await copy_body(request, CARRIES_BOOK, body)
                arguments = await to_thread.run_sync(read_arguments, body)
                return await calls.call(caller, CARRIES_BOOK, arguments, open_request(request, credentials, "http"))
        except OSError as error:
            hint = "Make room in the server's folder for temporary files."
            raise Unavailable(f"The book could not be received: {error.strerror}.", hint) from None

    async def vitals(request: Request) -> Response:
        try:
            return JSONResponse(await answer(request, "self_vitals"))
        except Unavailable as error:
            # The token may not have been checked, so this says no more than the refusal of any other call would.
            return JSONResponse(Vitals.of({"database": database_problem(error, for_owner=False)}).model_dump())

    async def metrics(request: Request) -> Response:
        report = await answer(request, "self_vitals")
        exposition = await to_thread.run_sync(resolve_name, "bellpull.server.api.metrics:exposition")
        response: Response = exposition(report, request.headers.get("accept", ""))
        return response

    def describe(request: Request) -> Response:
        # The whole document is the same for every installation. With a token, it shows what that token may call.
        token = bearer_token(request)
        reader = credentials.identify(token, "http") if token else Caller(Role.OWNER, "", "http")
        return JSONResponse(openapi(calls.catalogue.offered(reader)))

    async def health(request: Request) -> Response:
        ok = advancing()
        return JSONResponse({"ok": ok}, 200 if ok else 503)

    def no_such_route(request: Request, error: HTTPException) -> Response:
        from_browser = request.method == "GET" and "text/html" in request.headers.get("accept", "")
        return site.not_found(request) if from_browser else _no_such_route(request, error)

    handlers: dict[Any, Any] = {
        BellpullError: lambda _, error: refusal(error),
        HTTPException: no_such_route,
        ClientDisconnect: lambda *_: Response(status_code=400),
    }
    app = Starlette(
        routes=[
            Route("/v1/{name}", call, methods=["POST"]),
            Route("/mcp", _LazyMcp(calls, credentials)),
            Route("/openapi.json", describe),
            Route("/healthz", health),
            Route("/api/vitals", vitals),
            Route("/metrics", metrics),
            *site.routes(),
        ],
        middleware=[Middleware(InboundRoutes, inbound), Middleware(HostGuard, config)],
        exception_handlers=handlers,
    )
    app.router.redirect_slashes = False  # A script would take the redirect for success.
    return app


class _LazyMcp:
    """Imports the MCP library on the first request, since that takes longer than all other imports together."""

    def __init__(self, calls: Calls, credentials: Credentials) -> None:
        self._parts = calls, credentials
        self._endpoint: ASGIApp | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._endpoint is None:
            kind = await to_thread.run_sync(resolve_name, "bellpull.server.mcp.endpoint:McpEndpoint")
            self._endpoint = kind(*self._parts)
        await self._endpoint(scope, receive, send)


def _no_such_route(request: Request, error: HTTPException) -> Response:
    hint = "Operations are at POST /v1/<operation>; GET /openapi.json lists them."
    if request.url.path.startswith("/in/"):
        hint = "`bellpull token create NAME --role sender` prints the addresses for senders."
    # A sender's mistyped address still holds its token.
    missing = NotFound(f"There is no {request.method} {mask(request.url.path[:400])[:80]}.", hint)
    return JSONResponse(missing.to_json(), error.status_code, error.headers)
