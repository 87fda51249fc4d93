"""healthchecks' pings. Each name is a monitor, and the body is the job's log."""

import re
from collections.abc import Sequence

from starlette.responses import PlainTextResponse, Response

from bellpull.core import limits
from bellpull.core.errors import BellpullError, Invalid, Unauthorized
from bellpull.core.text.masking import mask
from bellpull.integrations.webhooks.format import (
    AcceptedRequest,
    InboundCheckIn,
    InboundFormat,
    InboundNotice,
    InboundRequest,
    lines,
)

LOG_CHARACTERS = 1_500
_HIGHEST_EXIT_CODE = 255


class PingFormat(InboundFormat):
    pattern = r"/in/ping/(?P<token>[^/]+)/(?P<name>[^/]+)(?:/(?P<signal>start|fail|log|[0-9]{1,9}))?/?"
    methods = ("GET", "HEAD", "POST", "PUT")
    keeps_end_of_body = True  # Refusing a huge log would lose the check-in too.

    def translate(self, request: InboundRequest) -> Sequence[InboundNotice | InboundCheckIn]:
        name, signal = request.path["name"] or "", request.path["signal"] or "0"
        # A job that starts and then hangs must still raise the alarm.
        check_in = InboundCheckIn(name, request.query.get("every"), only_if_new=signal in ("start", "log"))
        code = int(signal) if signal.isdigit() else None
        if code and code > _HIGHEST_EXIT_CODE:
            raise Invalid("An exit code is from 0 to 255.", "End the address with /fail instead.")
        if code == 0 or signal == "start":
            return [check_in]
        shown, files = _log(request.body)
        if signal == "log":
            notice = InboundNotice(lines(f"{name} logged:", shown), priority="low", session=name, files=files)
            return [notice, check_in] if shown else [check_in]
        text = lines(f"{name} failed with exit code {code}." if code else f"{name} failed.", shown)
        # The notice comes first, so that it is kept even if the check-in is refused.
        return [InboundNotice(text, kind="failed", session=name, topic=f"ping {name}", files=files), check_in]

    def reply(self, accepted: AcceptedRequest) -> Response:
        return PlainTextResponse("OK")

    def refusal(self, error: BellpullError, status: int) -> Response:
        return PlainTextResponse(str(error), 404 if isinstance(error, Unauthorized) else status)


def _log(body: bytes) -> tuple[str, list[tuple[str, bytes]]]:
    """The log's end as a code block, and the log as a file if that is not all of it."""
    log = body.decode(errors="replace").strip()
    files = [("log.txt", body)] if len(log) > LOG_CHARACTERS else []
    # Half a secret is not recognised, so a log that is cut is masked first.
    end = "…" + mask(log[-limits.TEXT_CHARACTERS :])[-LOG_CHARACTERS:] if files else log
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", end))])
    return end and f"{fence}\n{end}\n{fence}", files
