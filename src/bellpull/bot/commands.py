"""The chat commands, such as /remind and /status. All but /ask work without a model."""

from collections.abc import Callable, Iterator
from typing import Any

from bellpull.bot.card_replies import show_card
from bellpull.bot.new_reminders import remind
from bellpull.bot.notice_replies import is_about_notices, mark_done, mute, mute_source
from bellpull.bot.posts import Quoted
from bellpull.bot.reminder_replies import answer_reminder, holds_reminders, is_reminder
from bellpull.bot.request import BotRequest
from bellpull.core.shorthand import OFF_WORDS, mute_rule_ids, read_mute, read_snooze
from bellpull.core.text.display import cut, excerpt
from bellpull.core.text.masking import mask
from bellpull.core.zone import owner_zone
from bellpull.notices.sources import match_source

ASK = "ask"
MOST_LISTED = 10
LATEST_NOTICES = 5
HISTORY_LINES = 12

HELP = (
    "/remind call the bank tomorrow at 5 — set a reminder",
    "/snooze 2h — hold agents' notices; also until 5pm, or off",
    "/mute ci 1d — mute one source; also until 5pm, or off",
    "/done — the reminders that are not done; with an id or as a reply, finish one",
    "/season enter, /season leave — a long rest",
    "/pending — what waits for your answer",
    "/sessions — what each coding agent is doing, and what you have allowed it",
    "/journal a few words about today — write in your journal",
    "/why — what became of the latest notices; or give an id, or send it as a reply",
    "/page — a link that signs you in to your page",
    "/status — how things stand",
    "",
    "Reply to a card to answer it, or to a reminder with done or a time such as 20m.",
    "A reply to a notice goes to its sender. To ask your agent about it instead, begin with /ask.",
    "Anything else goes to your agent, if one is configured.",
)


def help_lines(request: BotRequest) -> list[str]:
    return [*HELP, *["In a group, begin with /ask; /help there says more."] * request.bot.channel.has_groups]


def _help(request: BotRequest, _words: str) -> None:
    request.say(*help_lines(request))


def _ask(request: BotRequest, words: str) -> None:
    if not request.has_agent:
        request.say("No agent is configured, so nothing was passed on. See /help.")
    elif words:
        request.for_agent = True
    else:
        request.say("Write your question after the command, as in /ask what is on today?")


def _snooze(request: BotRequest, words: str) -> None:
    if words and request.post and is_reminder(request.post):
        answer_reminder(request, request.post, words)
    elif words and request.post and holds_reminders(request, request.post):
        request.say("That message holds several reminders, so nothing was snoozed. Set one again with /remind.")
    elif words:
        if read_snooze(words):
            request.require_fresh()
        request.say(_snooze_line(request, request.act("notification_settings", snooze=read_snooze(words))))
    else:
        request.say(_snooze_line(request, request.read("notification_settings")), "Try /snooze 2h, until 5pm, or off.")


def _snooze_line(request: BotRequest, settings: Any) -> str:
    snooze = settings["snooze"]
    return (
        f"Snoozed until {request.local_time(snooze['until'])} ({settings['timezone']})." if snooze else "Not snoozed."
    )


def _mute(request: BotRequest, words: str) -> None:
    if not words and request.post:
        mute_source(request, request.post)
        return
    if not words:
        request.say("Say which source and for how long, as in /mute ci 1d, or send /mute as a reply to a notice.")
        return
    with request.database.read() as tx:
        source, until = read_mute([words] if match_source(tx, words) else words.split())
        known = match_source(tx, source)
    if until in OFF_WORDS:
        triggers = request.read("triggers", without_pending=True, limit=1000)["triggers"]
        changes = [{"id": each, "action": "cancel"} for each in mute_rule_ids(triggers, known or source)]
        request.act("manage_trigger", changes=changes)
        request.say(f"{known or source} is no longer muted.")
    elif known:
        request.require_fresh()
        mute(request, known, until)
    else:
        request.say("No source has this name, so nothing was muted:", Quoted(source))


def _done(request: BotRequest, words: str) -> None:
    post = request.post
    if words:
        arguments = {"all": True} if words.lower() == "all" else {"ids": words.replace(",", " ").split()}
        request.say(request.act("acknowledge", **arguments)["sentence"])
    elif post and post.notices:
        mark_done(request, post)
    elif undone := request.read("undone_reminders")["reminders"][:MOST_LISTED]:
        lines = [(f"{each['id']}, {request.local_time(each['rang_at'])}", _excerpt(each, 120)) for each in undone]
        request.say(f"Not done yet. Finish one with /done {undone[0]['id']}", *(line for two in lines for line in two))
    else:
        request.say("No reminder waits to be done. /done all marks every notice as read.")


def _season(request: BotRequest, words: str) -> None:
    first, *meaning = words.split(maxsplit=1) or [""]
    if not words:
        season = request.read("season")
    elif first.lower() in ("enter", "start", "begin", "on"):
        season = request.act("season", action="enter", **({"meaning": meaning[0]} if meaning else {}))
    elif words.lower() in ("leave", "end", "stop", *OFF_WORDS):
        season = request.act("season", action="leave")
    else:
        request.say("Nothing was changed. Send /season enter, with what the rest is for if you like, or /season leave.")
        return
    if season["active"]:
        advice = "Agents' notices are recorded but not sent. Reminders and alarms still come. /season leave ends it."
        request.say(_season_line(request, season), *([Quoted(season["meaning"])] if season["meaning"] else []), advice)
    else:
        request.say(_season_line(request, season), "/season enter begins one.")


def _season_line(request: BotRequest, season: Any) -> str:
    return f"In a season since {request.local_time(season['since'])}." if season["active"] else "Not in a season."


def _journal(request: BotRequest, words: str) -> None:
    if not words:
        request.say("Write your entry after the command, as in /journal A slow morning, and a good walk.")
        return
    with request.database.read() as tx:
        day = (request.delayed_since or request.now).astimezone(owner_zone(tx)).date()
    request.say(request.act("write_reflection", text=words, date=day.isoformat())["sentence"])


def _decisions(request: BotRequest, state: str) -> list[Any]:
    """Oldest first."""
    found: list[Any] = []
    while page := request.read("get_decisions", state=state, before=found[-1]["id"] if found else None)["decisions"]:
        found += page
    return found[::-1]


def _pending(request: BotRequest, _words: str) -> None:
    waiting = _decisions(request, "open") + _decisions(request, "unknown")
    for decision in waiting[:MOST_LISTED]:
        show_card(request, decision)
    if len(waiting) > MOST_LISTED:
        request.say(f"And {len(waiting) - MOST_LISTED} more. Answer these, then send /pending again.")
    elif not waiting:
        request.say("Nothing is waiting for you.")


def _sessions(request: BotRequest, words: str) -> None:
    match words.lower().split():
        case ["revoke", card]:
            request.say(request.act("revoke_allowance", id=card)["sentence"])
        case []:
            found = request.read("list_sessions")["sessions"]
            lines = [line for each in found[:MOST_LISTED] for line in _describe_session(request, each)]
            more = [f"And {len(found) - MOST_LISTED} more."] * (len(found) > MOST_LISTED)
            request.say(*(lines or ["No coding agent is running."]), *more)
        case _:
            request.say("Send /sessions alone, or take back what you allowed with /sessions revoke d3.")


def _describe_session(request: BotRequest, session: Any) -> Iterator[str]:
    yield Quoted(f"{session['runtime']} in {session['project']}")
    cards = f": {', '.join(session['cards'])}" if session["cards"] else ""
    yield f"{session['state'].capitalize()} since {request.local_time(session['since'])}{cards}."
    for allowance in session["allowances"]:
        yield f"Allowed for this session, until you send /sessions revoke {allowance['id']}:"
        yield Quoted(excerpt(mask(allowance["description"]), 200))


def _why(request: BotRequest, words: str) -> None:
    post = request.post
    if words:
        request.say(*_history(request, words))
    elif post and post.subject and not (is_reminder(post) or is_about_notices(post)):
        request.say(*_history(request, post.subject))
    elif post and len(post.notices) == 1:
        request.say(*_history(request, post.notices[0]))
    elif post:
        rest = post.notices[MOST_LISTED:]
        request.say(
            f"That message carried {len(post.notices):,} notices. /why with an id tells one's whole story.",
            *(line for each in post.notices[:MOST_LISTED] for line in _summary(request, each)),
            *([f"The others: {cut(', '.join(rest), 500)}"] if rest else []),
        )
    elif request.event.reply_to:
        request.say("There is no record of that message. /why alone shows the latest notices.")
    elif latest := request.read("notices", limit=LATEST_NOTICES)["notices"]:
        lines = (line for each in latest for line in _summary(request, each["id"]))
        request.say("The latest notices. /why with an id tells one's whole story.", *lines)
    else:
        request.say("There have been no notices yet.")


def _excerpt(item: Any, most: int) -> Quoted:
    return Quoted(excerpt(" — ".join(map(mask, filter(None, [item.get("title"), item["text"]]))), most))


def _history_line(request: BotRequest, entry: Any) -> str:
    return f"{request.local_time(entry['at'])} {' '.join(mask(entry['sentence']).split())}"


def _summary(request: BotRequest, identifier: str) -> list[str]:
    explained = request.read("explain", id=identifier)
    return ["", f"{explained['id']}, {_history_line(request, explained['story'][-1])}", _excerpt(explained, 120)]


def _history(request: BotRequest, identifier: str) -> Iterator[str]:
    explained = request.read("explain", id=identifier)
    yield f"{explained['id']} is {explained['status']}."
    yield _excerpt(explained, 300)
    if (earlier := len(explained["story"]) - HISTORY_LINES) > 0:
        yield f"`bellpull explain {explained['id']}` has {earlier:,} earlier lines."
    yield from (_history_line(request, entry) for entry in explained["story"][-HISTORY_LINES:])


def _status(request: BotRequest, _words: str) -> None:
    held = request.read("notices", status="held", limit=30)
    lines = [
        _snooze_line(request, request.read("notification_settings")),
        _season_line(request, request.read("season")),
        f"Held notices: {'over ' * held['more']}{len(held['notices'])}.",
        f"Open decisions: {len(_decisions(request, 'open'))}.",
    ]
    if unknown := _decisions(request, "unknown"):
        lines.append(f"Actions whose outcome is unknown: {len(unknown)}. See /pending.")
    if undone := request.read("undone_reminders")["reminders"]:
        lines.append(f"Reminders that are not done: {len(undone)}. See /done.")
    blocked = [each for each in request.read("list_sessions")["sessions"] if each["state"] == "blocked"]
    lines += [line for each in blocked[:MOST_LISTED] for line in _describe_session(request, each | {"allowances": []})]
    if reminders := request.read("list_reminders", limit=1)["reminders"]:
        lines += [
            f"Next reminder: {reminders[0]['id']}, {request.local_time(reminders[0]['next'][0])}.",
            _excerpt(reminders[0], 120),
        ]
    else:
        lines.append("No reminder is pending.")
    failing = [
        f"{each['name']} has been failing since {request.local_time(each['failing_since'])}: {each['problem']}."
        for each in request.read("list_channels")["channels"]
        if each["problem"]
    ]
    checks = request.read("self_vitals")["checks"]
    others = [
        each.replace("`", "") for name, check in checks.items() if name != "channels" for each in check["problems"]
    ]
    request.say(*lines, *(failing or ["No channel is failing."]), *others)


def _page(request: BotRequest, _words: str) -> None:
    if url := request.act("sign_in_link")["url"]:
        request.say("This signs one browser in, within 10 minutes:", url)
    else:
        request.say("The page has no public address. Set `server.public_url`, or run `bellpull open` on its machine.")


COMMANDS: dict[str, Callable[[BotRequest, str], None]] = {
    "start": _help,
    "help": _help,
    ASK: _ask,
    "remind": remind,
    "snooze": _snooze,
    "mute": _mute,
    "done": _done,
    "season": _season,
    "pending": _pending,
    "sessions": _sessions,
    "journal": _journal,
    "why": _why,
    "status": _status,
    "page": _page,
}
