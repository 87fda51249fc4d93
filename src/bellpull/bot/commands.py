"""The commands that need no model."""

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from bellpull.bot.card_replies import show_card
from bellpull.bot.reminder_replies import answer_ring, carries_rings, is_ring
from bellpull.bot.request import BotRequest
from bellpull.channels.telegram.entities import Quoted
from bellpull.channels.telegram.updates import ASK
from bellpull.core.shorthand import NOTHING, read_snooze
from bellpull.core.text.display import cut, excerpt
from bellpull.core.text.masking import mask
from bellpull.core.zone import owner_zone
from bellpull.when import split_sentence

CARDS = 10
LATEST = 5
STORY_LINES = 12

HELP = (
    "/remind call the bank tomorrow at 5 — set a reminder",
    "/snooze 2h — hold agents' notices; also until 5pm, or off",
    "/season enter, /season leave — a long rest",
    "/pending — what waits for your answer",
    "/journal a few words about today — write in your journal",
    "/why — what became of the latest notices; or give an id, or send it as a reply",
    "/page — a link that signs you in to your page",
    "/status — how things stand",
    "",
    "Reply to a card to answer it, or to a reminder with done or a time such as 20m.",
    "Anything else goes to your agent, if one is configured. In a group, begin with /ask; /help there says more.",
)


def _help(visit: BotRequest, _words: str) -> None:
    visit.say(*HELP)


def _ask(visit: BotRequest, words: str) -> None:
    if not visit.has_agent:
        visit.say("No agent is configured, so nothing was passed on. See /help.")
    elif words:
        visit.for_agent = True
    else:
        visit.say("Write your question after the command, as in /ask what is on today?")


def _remind(visit: BotRequest, words: str) -> None:
    if not words:
        visit.say("Say what and when, as in /remind call the bank tomorrow at 5")
        return
    visit.require_fresh()
    settings = visit.look("notification_settings")
    now = datetime.fromisoformat(settings["now"]).astimezone(ZoneInfo(settings["timezone"]))
    text, phrase = split_sentence(words, now, date_order=settings["date_order"])
    reminder = visit.act("schedule_reminder", text=text, when=phrase)
    visit.say(f"{reminder['id']}: {reminder['sentence']}", Quoted(reminder["text"]))


def _snooze(visit: BotRequest, words: str) -> None:
    if words and visit.post and is_ring(visit.post):
        answer_ring(visit, visit.post, words)
    elif words and visit.post and carries_rings(visit, visit.post):
        visit.say("That message holds several reminders, so nothing was snoozed. Set one again with /remind.")
    elif words:
        if read_snooze(words):
            visit.require_fresh()
        visit.say(_snooze_line(visit, visit.act("notification_settings", snooze=read_snooze(words))))
    else:
        visit.say(_snooze_line(visit, visit.look("notification_settings")), "Try /snooze 2h, until 5pm, or off.")


def _snooze_line(visit: BotRequest, settings: Any) -> str:
    snooze = settings["snooze"]
    return f"Snoozed until {visit.time(snooze['until'])} ({settings['timezone']})." if snooze else "Not snoozed."


def _season(visit: BotRequest, words: str) -> None:
    first, *meaning = words.split(maxsplit=1) or [""]
    if not words:
        season = visit.look("season")
    elif first.lower() in ("enter", "start", "begin", "on"):
        season = visit.act("season", action="enter", **({"meaning": meaning[0]} if meaning else {}))
    elif words.lower() in ("leave", "end", "stop", *NOTHING):
        season = visit.act("season", action="leave")
    else:
        visit.say("Nothing was changed. Send /season enter, with what the rest is for if you like, or /season leave.")
        return
    if season["active"]:
        advice = "Agents' notices are recorded but not sent. Reminders and alarms still come. /season leave ends it."
        visit.say(_season_line(visit, season), *([Quoted(season["meaning"])] if season["meaning"] else []), advice)
    else:
        visit.say(_season_line(visit, season), "/season enter begins one.")


def _season_line(visit: BotRequest, season: Any) -> str:
    return f"In a season since {visit.time(season['since'])}." if season["active"] else "Not in a season."


def _journal(visit: BotRequest, words: str) -> None:
    if not words:
        visit.say("Write your entry after the command, as in /journal A slow morning, and a good walk.")
        return
    with visit.database.read() as tx:
        day = (visit.written_earlier or visit.now).astimezone(owner_zone(tx)).date()
    visit.say(visit.act("write_reflection", text=words, date=day.isoformat())["sentence"])


def _decisions(visit: BotRequest, state: str) -> list[Any]:
    """Oldest first."""
    found: list[Any] = []
    while page := visit.look("get_decisions", state=state, before=found[-1]["id"] if found else None)["decisions"]:
        found += page
    return found[::-1]


def _pending(visit: BotRequest, _words: str) -> None:
    waiting = _decisions(visit, "open") + _decisions(visit, "unknown")
    for decision in waiting[:CARDS]:
        show_card(visit, decision)
    if len(waiting) > CARDS:
        visit.say(f"And {len(waiting) - CARDS} more. Answer these, then send /pending again.")
    elif not waiting:
        visit.say("Nothing is waiting for you.")


def _why(visit: BotRequest, words: str) -> None:
    post = visit.post
    if words:
        visit.say(*_story(visit, words))
    elif post and post.subject and not is_ring(post):
        visit.say(*_story(visit, post.subject))
    elif post and len(post.notices) == 1:
        visit.say(*_story(visit, post.notices[0]))
    elif post:
        rest = post.notices[CARDS:]
        visit.say(
            f"That message carried {len(post.notices):,} notices. /why with an id tells one's whole story.",
            *(line for each in post.notices[:CARDS] for line in _outline(visit, each)),
            *([f"The others: {cut(', '.join(rest), 500)}"] if rest else []),
        )
    elif visit.heard.about:
        visit.say("There is no record of that message. /why alone shows the latest notices.")
    elif latest := visit.look("notices", limit=LATEST)["notices"]:
        lines = (line for each in latest for line in _outline(visit, each["id"]))
        visit.say("The latest notices. /why with an id tells one's whole story.", *lines)
    else:
        visit.say("There have been no notices yet.")


def _gist(item: Any, most: int) -> Quoted:
    return Quoted(excerpt(" — ".join(map(mask, filter(None, [item.get("title"), item["text"]]))), most))


def _step(visit: BotRequest, happening: Any) -> str:
    return f"{visit.time(happening['at'])} {' '.join(mask(happening['sentence']).split())}"


def _outline(visit: BotRequest, identifier: str) -> list[str]:
    told = visit.look("explain", id=identifier)
    return ["", f"{told['id']}, {_step(visit, told['story'][-1])}", _gist(told, 120)]


def _story(visit: BotRequest, identifier: str) -> Iterator[str]:
    told = visit.look("explain", id=identifier)
    yield f"{told['id']} is {told['status']}."
    yield _gist(told, 300)
    if (earlier := len(told["story"]) - STORY_LINES) > 0:
        yield f"`bellpull explain {told['id']}` has {earlier:,} earlier lines."
    yield from (_step(visit, happening) for happening in told["story"][-STORY_LINES:])


def _status(visit: BotRequest, _words: str) -> None:
    held = visit.look("notices", status="held", limit=30)
    lines = [
        _snooze_line(visit, visit.look("notification_settings")),
        _season_line(visit, visit.look("season")),
        f"Held notices: {'over ' * held['more']}{len(held['notices'])}.",
        f"Open decisions: {len(_decisions(visit, 'open'))}.",
    ]
    if unknown := _decisions(visit, "unknown"):
        lines.append(f"Actions whose outcome is unknown: {len(unknown)}. See /pending.")
    if reminders := visit.look("list_reminders", limit=1)["reminders"]:
        lines += [
            f"Next reminder: {reminders[0]['id']}, {visit.time(reminders[0]['next'][0])}.",
            _gist(reminders[0], 120),
        ]
    else:
        lines.append("No reminder is pending.")
    failing = [
        f"{channel['name']} has been failing since {visit.time(channel['failing_since'])}: {channel['problem']}."
        for channel in visit.look("list_channels")["channels"]
        if channel["problem"]
    ]
    checks = visit.look("self_vitals")["checks"]
    others = [
        each.replace("`", "") for name, check in checks.items() if name != "channels" for each in check["problems"]
    ]
    visit.say(*lines, *(failing or ["No channel is failing."]), *others)


def _page(visit: BotRequest, _words: str) -> None:
    if url := visit.act("sign_in_link")["url"]:
        visit.say("This signs one browser in, within 10 minutes:", url)
    else:
        visit.say("The page has no public address. Set `server.public_url`, or run `bellpull open` on its machine.")


COMMANDS: dict[str, Callable[[BotRequest, str], None]] = {
    "start": _help,
    "help": _help,
    ASK: _ask,
    "remind": _remind,
    "snooze": _snooze,
    "season": _season,
    "pending": _pending,
    "journal": _journal,
    "why": _why,
    "status": _status,
    "page": _page,
}
