"""Serves the inbound formats."""

import re
from dataclasses import replace

from anyio import to_thread
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from bellpull.core import limits
from bellpull.core.errors import BellpullError, Invalid
from bellpull.integrations.webhooks.format import InboundFormat, InboundRequest
from bellpull.integrations.webhooks.receiver import InboundReceiver
from bellpull.integrations.webhooks.registry import FORMATS
from bellpull.server.api.guard import read_up_to


class InboundRoutes:
    """Stands in front of the host guard, so that a sender may use any name for this server, such as a container's.

    That is safe because each request needs a token, which a browser never adds by itself.
    """

    def __init__(self, app: ASGIApp, receiver: InboundReceiver) -> None:
        self._app = app
        self._receiver = receiver
        self._routes = [(re.compile(form.pattern), form) for form in FORMATS]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        for pattern, form in self._routes if scope["type"] == "http" else ():
            if found := pattern.fullmatch(scope["path"]):
                request = Request(scope, receive)
                inbound = InboundRequest(request.method, found.groupdict(), request.query_params, request.headers)
                if form.takes(inbound):
                    response = await self._answer(form, inbound, request)
                    response.headers["Cache-Control"] = "no-store"  # A proxy must pass on each GET.
                    return await response(scope, receive, send)
        return await self._app(scope, receive, send)

    async def _answer(self, form: InboundFormat, inbound: InboundRequest, request: Request) -> Response:
        if request.method not in form.methods:
            response = form.refusal(Invalid(f"This address does not take {request.method}.", "Use POST."), 405)
            response.headers["Allow"] = ", ".join(form.methods)
            return response
        try:
            caller, token = await to_thread.run_sync(self._receiver.identify, form, inbound)
            body = await (_read_end(request) if form.keeps_end_of_body else read_up_to(request, "notify_user"))
            inbound = replace(inbound, body=body)
            return form.reply(await to_thread.run_sync(self._receiver.receive, form, inbound, caller, token))
        except ClientDisconnect:
            return Response(status_code=400)
        except BellpullError as error:
            # Every original says 400 where bellpull's own API says 422.
            return form.refusal(error, 400 if isinstance(error, Invalid) else error.status)


async def _read_end(request: Request) -> bytes:
    """As much of the body's end as an attachment may hold."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        del body[: -limits.ATTACHMENT_BYTES]
    return bytes(body)
