"""Handles taps on a message of one or more notices, and typed replies to it."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from bellpull.bot.posts import Post, Quoted, compose
from bellpull.bot.reminder_replies import DONE_WORDS
from bellpull.bot.request import BotRequest
from bellpull.core.ids import number_of
from bellpull.core.interfaces.channel import Button
from bellpull.core.shorthand import MUTED_FOR
from bellpull.core.text.display import cut, excerpt
from bellpull.core.text.masking import mask
from bellpull.core.text.names import folded
from bellpull.notices import ledger
from bellpull.notices.buttons import DONE, MUTE
from bellpull.notices.models import Notice
from bellpull.notices.tables import NOTICES, notices

# The action of a button that sends the words in `Post.note` to its subject's source.
SEND = "send"
MOST_CHOICES = 10

_ADDRESSED = re.compile(r"@?(?:(n\d+)\b[\s,:]*|([^:\n]+):\s*)(\S.*)", re.IGNORECASE | re.DOTALL)
_MUTE_WORDS = re.compile(r"(?:mute|🔕)(?:\s+(.+?))?[.!]*", re.IGNORECASE)


class _Sender(NamedTuple):
    source: str
    session: str | None


def is_about_notices(post: Post) -> bool:
    """False for a card, a single reminder, and a post that is about nothing."""
    return bool(number_of(post.subject, "n") if post.subject else post.notices)


def tap_notices(request: BotRequest, post: Post, button: Button) -> None:
    if post.asked_at:
        _take_choice(request, post, button.subject)
    elif button.action == DONE:
        mark_done(request, post)
    else:
        mute_source(request, post)


def reply_to_notices(request: BotRequest, post: Post, text: str) -> bool:
    """Returns False if the words are for no notice's source, and so may be for the agent."""
    if post.asked_at:
        _read_choice(request, post, text)
        return True
    members = _members(request, post)
    from_agents, muting = [each for each in members if each.ruled], _MUTE_WORDS.fullmatch(text)
    if muting and (meant := _named(from_agents, muting[1]) if muting[1] else from_agents):
        _mute_one_of(request, meant)
    elif (
        len(members) > 1 and (to := _ADDRESSED.fullmatch(text)) and (meant := _addressees(from_agents, to[1] or to[2]))
    ):
        _send_to_one_of(request, meant, to[3])
    elif len(_latest(from_agents)) == 1:
        _send_to_one_of(request, from_agents, text)  # Even "done", which its sender may be waiting to hear.
    elif DONE_WORDS.fullmatch(text):
        mark_done(request, post)
    elif [each.kind for each in members] == ["needs_you"]:
        _send_to_one_of(request, members, text)  # Which says that only the terminal can answer.
    elif not from_agents or (request.has_agent and not any(map(_project, from_agents))):
        return False
    else:
        _send_to_one_of(request, from_agents, text)
    return True


def mark_done(request: BotRequest, post: Post) -> None:
    """What a digest only counted has not been read, so it stays unread."""
    shown = [each.id for each in _members(request, post) if not each.only_counted]
    sentence = request.act("acknowledge", ids=shown or [post.subject or post.notices[0]])["sentence"]
    request.settle(post, sentence)


def mute_source(request: BotRequest, post: Post) -> None:
    if ruled := [each for each in _members(request, post) if each.ruled]:
        _mute_one_of(request, ruled)
    else:
        request.answer("Only agents' notices can be muted, so nothing was done.")


def mute(request: BotRequest, source: str, until: str | None) -> None:
    rule = request.act("set_rule", attention="muted", source=source, until=until)
    request.answer(rule["sentence"] + request.suggest(f"/mute {source} off ends it."))


def _members(request: BotRequest, post: Post) -> list[Notice]:
    seqs = [number_of(each, "n") for each in post.notices]
    with request.database.read() as tx:
        return sorted(ledger.load(tx, NOTICES.where(notices.c.seq.in_(seqs))))


def _named(members: Sequence[Notice], name: str) -> list[Notice]:
    return [each for each in members if folded(name) in (each.id, folded(each.source))]


def _addressees(members: Sequence[Notice], name: str) -> list[Notice]:
    return _named(members, name) or [each for each in members if folded(name) == folded(_project(each))]


def _project(notice: Notice) -> str:
    """The project of a coding agent's session that tells of its turn's end. Empty for any other notice."""
    is_turn_end = notice.session is not None and notice.kind in ("done", "failed")
    return (notice.title or "").rpartition(": ")[0] if is_turn_end else ""


def _latest(members: Sequence[Notice]) -> dict[_Sender, Notice]:
    """The newest notice of each source and session, newest first."""
    latest = {_Sender(each.source, each.session): each for each in members}
    return dict(sorted(latest.items(), key=lambda item: item[1].seq, reverse=True))


def _mute_one_of(request: BotRequest, members: Sequence[Notice]) -> None:
    counts, of_source = Counter(each.source for each in members), {each.source: each for each in members}
    if len(counts) == 1:
        mute(request, members[0].source, MUTED_FOR)
        return
    loudest_first = [(source, of_source[source]) for source, _ in counts.most_common()]
    _ask_which(request, ["Mute which source for a day?"], loudest_first, MUTE, None)


def _send_to_one_of(request: BotRequest, members: Sequence[Notice], text: str) -> None:
    latest = _latest(members)
    if len(latest) == 1:
        request.answer(request.act("reply", id=members[-1].id, text=text)["sentence"])
        return
    sessions = Counter(sender.source for sender in latest)
    choices = [
        (f"{source} ({session})" if session and sessions[source] > 1 else source, notice)
        for (source, session), notice in latest.items()
    ]
    _ask_which(request, ["That is not sent yet. Whom is it for?", Quoted(cut(mask(text), 300))], choices, SEND, text)


def _ask_which(
    request: BotRequest, lines: list[str], choices: list[tuple[str, Notice]], action: str, note: str | None
) -> None:
    offered = [(cut(mask(label), 40), notice) for label, notice in choices[:MOST_CHOICES]]
    for number, (label, notice) in enumerate(offered, start=1):
        lines.append(Quoted(f"{number}. {label}: {excerpt(mask(notice.title or notice.text), 60)}"))
    if len(choices) > len(offered):
        example = "mute NAME" if action == MUTE else "NAME: your words"
        lines.append(f"For one of the others, reply to the digest with {example}")
    written = compose(request.bot, lines, tuple(Button(label, notice.id, action) for label, notice in offered))
    about = tuple(notice.id for _, notice in offered)
    request.show([replace(each, subject=about[0], notices=about, asked_at=request.now, note=note) for each in written])
    request.toast = "Choose in the next message."


def _read_choice(request: BotRequest, post: Post, text: str) -> None:
    choices = {str(number): each for number, each in enumerate(post.notices, start=1)}
    choices = {folded(button.label): button.subject for button in post.part.buttons} | choices
    if chosen := choices.get(folded(text).rstrip(".")):
        _take_choice(request, post, chosen)
    else:
        request.say("Nothing was done. Reply to that with one of its numbers.")


def _take_choice(request: BotRequest, post: Post, chosen: str) -> None:
    if post.note is None:
        _mute_one_of(request, _members(request, replace(post, notices=(chosen,))))
        return
    # With the key, a second tap sends nothing more.
    key = hashlib.sha256(f"{post.asked_at} {chosen} {post.note}".encode()).hexdigest()
    sentence = request.act("reply", id=chosen, text=post.note, key=key)["sentence"]
    request.settle(post, sentence)
