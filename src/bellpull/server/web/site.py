"""The page's routes. Each checks the session, and each post its origin and CSRF token, before a tab handles it."""

import logging
import secrets
from collections.abc import AsyncGenerator, Awaitable, Callable
from functools import partial
from urllib.parse import parse_qsl, urlsplit

from anyio import to_thread
from starlette.datastructures import FormData
from starlette.formparsers import FormParser, MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from bellpull.core import failures, limits
from bellpull.core.clock import Clock
from bellpull.core.db.database import Database
from bellpull.core.errors import (
    BellpullError,
    Forbidden,
    Invalid,
    NotFound,
    TooLarge,
    Unauthorized,
    Unavailable,
    unexpected,
)
from bellpull.core.operations import Call, audit
from bellpull.core.operations.catalogue import Catalogue
from bellpull.notices.seasons import note_owner_activity
from bellpull.server.web import sessions
from bellpull.server.web.files import FileAddresses, file_response, read_file
from bellpull.server.web.refusals import FormError
from bellpull.server.web.rendering import STATIC, environment
from bellpull.server.web.request import OWNER, PageRequest
from bellpull.server.web.tab import FormAction, FormResult, Redirect, Tab, Undoable
from bellpull.server.web.tabs import EVERYDAY, OTHERS, SHARED, TABS

log = logging.getLogger(__name__)

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "manifest-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    # With no referrer at all, a browser would also withhold the Origin of the page's own posts.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
Handler = Callable[[Request], Awaitable[Response]]
_KEY = "x-browser-key"
_SIGN_IN = "Run `bellpull open` where bellpull runs, or send /page to your paired Telegram chat."


class Site:
    def __init__(self, catalogue: Catalogue, database: Database, clock: Clock) -> None:
        self._catalogue = catalogue
        self._database = database
        self._clock = clock
        self._files = FileAddresses()
        self._templates = environment()
        self._templates.globals |= {
            "file_address": self._files.address,
            "everyday": EVERYDAY,
            "others": OTHERS,
            "tabs": {tab.name: tab for tab in (*TABS, *SHARED)},
        }

    def routes(self) -> list[BaseRoute]:
        paths: list[tuple[str, Handler, str]] = [
            ("/", self._home, "GET"),
            ("/sign-in", self._sign_in_page, "GET"),
            ("/sign-in", self._sign_in, "POST"),
            ("/sign-out", self._sign_out, "POST"),
            ("/files/{id}", _in_thread(self._file), "GET"),
            *((f"/{tab.name}", _in_thread(partial(self._page, tab)), "GET") for tab in TABS),
        ]
        for tab in (*TABS, *SHARED):
            for name in tab.panels:
                paths.append((f"/{tab.name}/panels/{name}", _in_thread(partial(self._panel, tab, name)), "GET"))
            for name, action in tab.actions.items():
                paths.append((f"/{tab.name}/{name}", partial(self._action, action), "POST"))
        routes = [Route(path, self._with_error_page(handle), methods=[method]) for path, handle, method in paths]
        return [Mount("/static", StaticFiles(directory=STATIC)), *routes]

    def not_found(self, request: Request) -> Response:
        missing = NotFound("There is no page at this address.", "It may be mistyped, or from an older version.")
        return _secured(self._refuse(request, FormError(missing)))

    def _with_error_page(self, handle: Handler) -> Handler:
        async def answer(request: Request) -> Response:
            try:
                response = await handle(request)
            except FormError as refusal:
                response = self._refuse(request, refusal)
            except BellpullError as error:
                response = self._refuse(request, FormError(error))
            except ClientDisconnect:
                raise
            except Exception:
                log.exception("The page failed")
                failures.record("page")
                response = self._refuse(request, FormError(unexpected()))
            return _secured(response)

        return answer

    def _refuse(self, request: Request, refusal: FormError) -> Response:
        template = "problem.html" if "hx-request" in request.headers else "outside.html"
        return self._html(template, refusal.error.status, refusal=refusal, code=None)

    def _html(self, template: str, status: int = 200, **context: object) -> Response:
        return HTMLResponse(self._templates.get_template(template).render(**context), status)

    async def _home(self, request: Request) -> Response:
        return RedirectResponse(f"/{TABS[0].name}", 303)

    async def _sign_in_page(self, request: Request) -> Response:
        """Show a sign-in button. Chat apps and mail scanners fetch links, so that must not use one up."""
        code = request.query_params.get("code", "")
        if not await to_thread.run_sync(self._is_live, code, True):
            return await self._used_link(request)
        return self._html("outside.html", refusal=None, code=code)

    async def _used_link(self, request: Request) -> Response:
        """Refuse a used or expired link, unless this browser is signed in already."""
        await to_thread.run_sync(self._session, request, "That link has been used, or is over 10 minutes old.")
        return await self._home(request)

    async def _sign_in(self, request: Request) -> Response:
        _require_own_origin(request)
        form = await _read_form(request, 1_000)

        def redeem() -> str | None:
            with self._database.write() as tx:
                now = self._clock.now()
                if session := sessions.redeem(tx, str(form.get("code")), now, str(form.get("browser_key", ""))):
                    audit.record(Call(tx, now, OWNER), "sign_in", "ok")
                return session

        session = await to_thread.run_sync(redeem)
        if session is None:
            return await self._used_link(request)
        response, lifetime = await self._home(request), int(sessions.SESSION_LIFETIME.total_seconds())
        secure = request.headers["origin"].startswith("https:")
        response.set_cookie(_cookie(request), session, lifetime, secure=secure, httponly=True, samesite="lax")
        return response

    async def _sign_out(self, request: Request) -> Response:
        await self._checked_post(request, limits.REQUEST_BYTES)

        def end() -> None:
            with self._database.write() as tx:
                sessions.end(tx, request.cookies[_cookie(request)])

        await to_thread.run_sync(end)
        response = await self._home(request)
        response.delete_cookie(_cookie(request))
        return response

    def _page(self, tab: Tab, request: Request) -> Response:
        session = self._session(request)
        if _KEY not in request.headers and not sessions.accepts_key(session, ""):
            return self._html("unlock.html")
        _require_key(request)
        page_request = self._page_request(request, session, FormData())
        # Opening a page shows that the owner is present. A panel that refreshes itself does not.
        try:
            with self._database.write() as tx:
                note_owner_activity(Call(tx, page_request.now, OWNER))
        except Unavailable:
            # A database that is locked or full can still be read.
            failures.record("database")
        return HTMLResponse(page_request.render(f"{tab.name}/page.html", tab=tab))

    def _panel(self, tab: Tab, name: str, request: Request) -> Response:
        session = self._session(request)
        _require_key(request)
        html, mark = tab.show(self._page_request(request, session, FormData()), name)
        return Response(status_code=204) if request.headers.get("x-seen") == mark else HTMLResponse(html)

    def _file(self, request: Request) -> Response:
        page_request = self._page_request(request, self._session(request), FormData())
        self._files.check(request.path_params["id"], request.query_params.get("proof", ""))
        return file_response(read_file(page_request, request.path_params["id"]))

    async def _action(self, action: FormAction, request: Request) -> Response:
        page_request = await self._checked_post(request, action.most_bytes)
        try:
            _require_key(request)
            answer = await to_thread.run_sync(action.run, page_request)
        finally:
            await page_request.form.close()
        if isinstance(answer, Redirect):
            return Response(headers={"HX-Redirect": answer.path})
        if isinstance(answer, FormResult):
            return HTMLResponse(answer.html, headers={} if answer.saved else {"X-Unsaved": "true"})
        sentence, undo = (answer.sentence, answer) if isinstance(answer, Undoable) else (answer, None)
        return HTMLResponse(page_request.render("done.html", sentence=sentence, undo=undo))

    async def _checked_post(self, request: Request, most_bytes: int) -> PageRequest:
        _require_own_origin(request)
        session = await to_thread.run_sync(self._session, request)
        form = await _read_form(request, most_bytes)
        given = request.headers.get("x-csrf") or form.get("csrf")
        if not secrets.compare_digest(str(given).encode(errors="replace"), sessions.csrf_token(session).encode()):
            await form.close()
            raise Forbidden("This page is from an earlier sign-in.", "Copy what you typed, and reload it.")
        return self._page_request(request, session, form)

    def _is_live(self, secret: str, is_link: bool) -> bool:
        with self._database.read() as tx:
            return sessions.is_live(tx, secret, self._clock.now(), is_link=is_link)

    def _session(self, request: Request, otherwise: str = "You are not signed in.") -> str:
        session = request.cookies.get(_cookie(request), "")
        if not self._is_live(session, False):
            raise Unauthorized(otherwise, _SIGN_IN)
        return session

    def _page_request(self, request: Request, session: str, form: FormData) -> PageRequest:
        of_page = parse_qsl(urlsplit(request.headers.get("hx-current-url", "")).query)
        query = {name: value for name, value in [*of_page, *request.query_params.multi_items()] if value}
        csrf = sessions.csrf_token(session)
        return PageRequest(self._catalogue, self._templates, self._clock.now(), csrf, query, form)


def _secured(response: Response) -> Response:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def _in_thread(handle: Callable[[Request], Response]) -> Handler:
    return lambda request: to_thread.run_sync(handle, request)


def _cookie(request: Request) -> str:
    # Browsers share cookies among a host's ports, where two installations would sign each other out.
    return f"bellpull_{request.url.port or 0}"


def _require_key(request: Request) -> None:
    if not sessions.accepts_key(request.cookies[_cookie(request)], request.headers.get(_KEY, "")):
        raise Forbidden("This browser must sign in again.", _SIGN_IN)


def _require_own_origin(request: Request) -> None:
    """Require an Origin, which a browser always sends with a post. `HostGuard` has already refused a foreign one."""
    if "origin" not in request.headers:
        raise Forbidden("A post to the page must have an Origin.", "Programs use POST /v1/<operation> with a token.")


async def _read_form(request: Request, most_bytes: int) -> FormData:
    too_large = TooLarge(f"That is over the limit of {max(most_bytes // 2**20, 1)} MB.", "Send less.")

    async def bounded() -> AsyncGenerator[bytes, None]:
        size = 0
        async for chunk in request.stream():
            size += len(chunk)
            if size > most_bytes:
                raise too_large
            yield chunk

    multipart = request.headers.get("content-type", "").startswith("multipart/")
    try:
        return await (MultiPartParser if multipart else FormParser)(request.headers, bounded()).parse()
    except MultiPartException as error:
        raise Invalid(f"The form could not be read: {error.message}", "Reload the page.") from None
