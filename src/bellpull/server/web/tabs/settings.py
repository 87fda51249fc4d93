"""Settings: when notices arrive and where, and who may call."""

from typing import Any

from bellpull.core.errors import Conflict, Invalid
from bellpull.core.shorthand import read_snooze
from bellpull.server.web.request import PageRequest
from bellpull.server.web.tab import FormError, GoTo, KeptForm, Tab
from bellpull.server.web.tabs.form_values import LABELS, UNTOUCHED, labelled, setting_changes

TAB = Tab("settings", "Settings")


@TAB.panel(every=30)
def pacing(visit: PageRequest) -> dict[str, Any]:
    return {"labels": LABELS}


@TAB.panel(every=30)
def routines(visit: PageRequest) -> dict[str, Any]:
    return {"labels": LABELS}


@TAB.panel(every=10)
def channels(visit: PageRequest) -> dict[str, Any]:
    return dict(visit.look("list_channels"))


@TAB.panel(every=3)
def telegram(visit: PageRequest) -> dict[str, Any]:
    return dict(visit.look("list_telegram_chats"))


@TAB.panel()
def voice(visit: PageRequest) -> dict[str, Any]:
    return dict(visit.look("voices"))


@TAB.panel()
def tokens(visit: PageRequest) -> dict[str, Any]:
    return dict(visit.look("list_tokens"))


@TAB.action()
def save(visit: PageRequest) -> str:
    if not (changes := setting_changes(visit)):
        return UNTOUCHED
    with labelled(LABELS):
        visit.act("notification_settings", **changes)
    return "Saved."


@TAB.action()
def snooze(visit: PageRequest) -> str:
    if not (length := visit.field("snooze").strip()):
        raise Invalid("Say for how long.", "Write it like 2h, or until 5pm.")
    with labelled(LABELS):
        snoozed = visit.act("notification_settings", snooze=read_snooze(length))["snooze"]
    return f"Snoozed until {snoozed['until'][11:16]}." if snoozed else "The snooze is over."


@TAB.action()
def take_zone(visit: PageRequest) -> str:
    with labelled(LABELS):
        return f"Times are now in {visit.act('notification_settings', timezone=visit.field('zone'))['timezone']}."


@TAB.action()
def switch_channel(visit: PageRequest) -> str:
    name, on = visit.field("name"), visit.field("to") == "on"
    visit.act("notification_settings", channels={name: on})
    return f"{name} is {'on' if on else 'off'}."


@TAB.action()
def try_channel(visit: PageRequest) -> KeptForm:
    return KeptForm(visit.render("settings/tried.html", **visit.act("test_channels", name=visit.field("name"))))


@TAB.action()
def choose_voice(visit: PageRequest) -> str:
    return f"Voice notes are spoken by {visit.act('choose_voice', name=visit.field('name'))['chosen']}."


@TAB.action()
def pair(visit: PageRequest) -> KeptForm:
    try:
        link = visit.act("pair_telegram", channel=visit.field("channel"), take_waiting=bool(visit.field("anyway")))
    except Conflict as error:
        if "--take-waiting" not in error.hint:
            raise
        plainer = Conflict(error.message, "Give bellpull a bot of its own, from @BotFather.")
        raise FormError(plainer, visit.render("settings/anyway.html")) from None
    return KeptForm(visit.render("settings/link.html", **link))


@TAB.action()
def unpair(visit: PageRequest) -> str:
    visit.act("unpair_telegram", chat_id=visit.optional("chat_id"))
    return "Unpaired."


@TAB.action()
def create_token(visit: PageRequest) -> KeptForm:
    with labelled({"name": "Name", "role": "Role"}):
        made = visit.act("create_token", name=visit.field("name"), role=visit.field("role"))
    return KeptForm(visit.render("settings/new_token.html", **made))


@TAB.action()
def revoke_token(visit: PageRequest) -> str:
    visit.act("revoke_token", name=visit.field("name"))
    return f"{visit.field('name')} is revoked."


@TAB.action()
def sign_out_everywhere(visit: PageRequest) -> GoTo:
    visit.act("sign_out_everywhere")
    return GoTo("/")
