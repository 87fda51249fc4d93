"""The Settings tab: pacing, place and records, channels, paired chats and the voice."""

from typing import Any

from bellpull.core.errors import Conflict
from bellpull.core.interfaces.interactive_channel import WaitingUpdates
from bellpull.server.web.refusals import FormError
from bellpull.server.web.request import PageRequest
from bellpull.server.web.tab import FormResult, Redirect, Tab
from bellpull.server.web.tabs.form_values import LABELS, NOTHING_CHANGED, change_settings, setting_changes

TAB = Tab("settings", "Settings")


@TAB.panel()
def pacing(request: PageRequest) -> dict[str, Any]:
    return {"labels": LABELS}


@TAB.panel()
def place(request: PageRequest) -> dict[str, Any]:
    return {"labels": LABELS}


@TAB.panel(every=10)
def channels(request: PageRequest) -> dict[str, Any]:
    return dict(request.read("list_channels"))


@TAB.panel(every=3)
def chats(request: PageRequest) -> dict[str, Any]:
    return dict(request.read("list_chats"))


@TAB.panel()
def voice(request: PageRequest) -> dict[str, Any]:
    return dict(request.read("voices"))


@TAB.action(LABELS)
def save(request: PageRequest) -> FormResult | str:
    if not (changes := setting_changes(request, request.touched())):
        return NOTHING_CHANGED
    return change_settings(request, changes, "Save anyway" if "keep_days" in changes else "Change it") or "Saved."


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
        link = request.call("pair_chat", channel=request.field("channel"), take_waiting=bool(request.field("anyway")))
    except WaitingUpdates as error:
        plainer = Conflict(error.message, "Give bellpull a bot of its own, from @BotFather.")
        raise FormError(plainer, request.render("settings/anyway.html")) from None
    return FormResult(request.render("settings/link.html", **link))


@TAB.action()
def unpair(request: PageRequest) -> str:
    request.call("unpair_chat", **request.given("type", "chat_id"))
    return "Unpaired."


@TAB.action()
def sign_out_everywhere(request: PageRequest) -> Redirect:
    request.call("sign_out_everywhere")
    return Redirect("/")
