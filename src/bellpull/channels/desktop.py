"""Shows messages as toasts on this machine's desktop."""

import asyncio
import html
import logging
import sys
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from desktop_notifier import DEFAULT_SOUND, Capability, Notification, Urgency
from desktop_notifier.main import get_backend_class

from bellpull.channels.pages import PageLimits, TextPage
from bellpull.channels.settings import ChannelSettings
from bellpull.core import clock
from bellpull.core.interfaces.channel import SENT, Channel, Message, SendResult, SendStatus, attempt_deadline

APP_NAME = "bellpull"
# No desktop states a limit. This is about what an expanded toast can show.
_LIMITS = PageLimits(title_limit=250, body_limit=1000)
_NO_DESKTOP = SendResult(SendStatus.TEMPORARY, "no desktop is available", unreached=True)

# The library logs each toast's text, and a traceback for each failure. The result says all that is needed.
logging.getLogger("desktop_notifier").setLevel(logging.CRITICAL)


class DesktopSettings(ChannelSettings):
    def build(self, name: str) -> "DesktopChannel":
        return DesktopChannel(name)


class DesktopChannel(Channel[TextPage]):
    local = True

    def split(self, message: Message) -> Sequence[TextPage]:
        return _LIMITS.paginate(message)

    def send(self, part: TextPage, *, repeat: bool, now: datetime) -> SendResult:
        return self.show([part], repeat=repeat)

    def show(self, pages: Sequence[TextPage], *, repeat: bool) -> SendResult:
        """Show a toast for each page, within the time of one attempt."""
        return asyncio.run(_show([_toast(page, repeat=repeat) for page in pages], attempt_deadline()))


def _toast(page: TextPage, *, repeat: bool) -> Notification:
    body = _LIMITS.body(page, repeat=repeat)
    return Notification(
        title=page.title or APP_NAME,
        # Linux desktops read the body, though not the title, as a subset of HTML that includes images.
        message=html.escape(body, quote=False) if sys.platform == "linux" else body,
        urgency=Urgency.Low if page.silent else Urgency.Critical if page.urgent else Urgency.Normal,
        sound=None if page.silent else DEFAULT_SOUND,
    )


async def _show(toasts: Sequence[Notification], deadline: float) -> SendResult:
    # A new backend each time: one that is kept never reconnects after the owner logs in again, and keeps every toast.
    backend = get_backend_class()(APP_NAME)
    dispatched: list[str] = []
    backend.on_dispatched = dispatched.append
    reached = False
    try:
        async with asyncio.timeout(deadline - clock.monotonic()):
            # Where toasts are impossible the library uses a backend with no capabilities, which reports success.
            if Capability.ON_DISPATCHED not in await backend.get_capabilities():
                return _NO_DESKTOP
            await backend.request_authorisation()
            reached = True
            for toast in toasts:
                await backend.send(toast)
    except TimeoutError:
        return SendResult(SendStatus.UNKNOWN if reached else SendStatus.TEMPORARY, "the desktop did not answer in time")
    except Exception:  # noqa: BLE001 - each platform has its own errors, and all of them mean this
        return _NO_DESKTOP
    finally:
        # The library has no call that closes its D-Bus connection.
        if bus := getattr(backend, "bus", None):
            bus.disconnect()
            with suppress(OSError, EOFError):
                await bus.wait_for_disconnect()
    return SENT if len(dispatched) == len(toasts) else SendResult(SendStatus.TEMPORARY, "the desktop refused the toast")
