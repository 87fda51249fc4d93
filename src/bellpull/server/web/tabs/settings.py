"""The Settings tab: pacing, channels, paired chats, the voice and tokens."""

from typing import Any

from bellpull.core.errors import Conflict, Invalid
from bellpull.core.interfaces.interactive_channel import WaitingUpdates
from bellpull.core.shorthand import read_snooze
from bellpull.server.web.request import PageRequest
from bellpull.server.web.tab import FormError, FormResult, Redirect, Tab
from bellpull.server.web.tabs.form_values import LABELS, NOTHING_CHANGED, labelled, setting_changes

TAB = Tab("settings", "Settings")


@TAB.panel(every=30)
def pacing(request: PageRequest) -> dict[str, Any]:
    return {"labels": LABELS}


@TAB.panel(every=30)
def routines(request: PageRequest) -> dict[str, Any]:
    return {"labels": LABELS}


@TAB.panel(every=10)
def channels(request: PageRequest) -> dict[str, Any]:
    return dict(request.read("list_channels"))


@TAB.panel(every=3)
def telegram(request: PageRequest) -> dict[str, Any]:
    return dict(request.read("list_telegram_chats"))


@TAB.panel()
def voice(request: PageRequest) -> dict[str, Any]:
    return dict(request.read("voices"))


@TAB.panel()
def tokens(request: PageRequest) -> dict[str, Any]:
    return dict(request.read("list_tokens"))


@TAB.action()
def save(request: PageRequest) -> str:
    if not (changes := setting_changes(request)):
        return NOTHING_CHANGED
    with labelled(LABELS):
        request.call("notification_settings", **changes)
    return "Saved."


@TAB.action()
def snooze(request: PageRequest) -> str:
    if not (length := request.field("snooze").strip()):
        raise Invalid("Say for how long.", "Write it like 2h, or until 5pm.")
    with labelled(LABELS):
        snoozed = request.call("notification_settings", snooze=read_snooze(length))["snooze"]
    return f"Snoozed until {snoozed['until'][11:16]}." if snoozed else "The snooze is over."


@TAB.action()
def take_zone(request: PageRequest) -> str:
    with labelled(LABELS):
        return f"Times are now in {request.call('notification_settings', timezone=request.field('zone'))['timezone']}."


@TAB.action()
def switch_channel(request: PageRequest) -> str:
    name, on = request.field("name"), request.field("to") == "on"
    request.call("notification_settings", channels={name: on})
    return f"{name} is {'on' if on else 'off'}."


@TAB.action()
def try_channel(request: PageRequest) -> FormResult:
    return FormResult(
        request.render("settings/tried.html", **request.call("test_channels", name=request.field("name")))
    )


@TAB.action()
def choose_voice(request: PageRequest) -> str:
    return f"Voice notes are spoken by {request.call('choose_voice', name=request.field('name'))['chosen']}."


@TAB.action()
def pair(request: PageRequest) -> FormResult:
    try:
        link = request.call(
            "pair_telegram", channel=request.field("channel"), take_waiting=bool(request.field("anyway"))
        )
    except WaitingUpdates as error:
        plainer = Conflict(error.message, "Give bellpull a bot of its own, from @BotFather.")
        raise FormError(plainer, request.render("settings/anyway.html")) from None
    return FormResult(request.render("settings/link.html", **link))


@TAB.action()
def unpair(request: PageRequest) -> str:
    request.call("unpair_telegram", chat_id=request.optional("chat_id"))
    return "Unpaired."


@TAB.action()
def create_token(request: PageRequest) -> FormResult:
    with labelled({"name": "Name", "role": "Role"}):
        made = request.call("create_token", name=request.field("name"), role=request.field("role"))
    return FormResult(request.render("settings/new_token.html", **made))


@TAB.action()
def revoke_token(request: PageRequest) -> str:
    request.call("revoke_token", name=request.field("name"))
    return f"{request.field('name')} is revoked."


@TAB.action()
def sign_out_everywhere(request: PageRequest) -> Redirect:
    request.call("sign_out_everywhere")
    return Redirect("/")
