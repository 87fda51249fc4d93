"""Taps on a decision's card, and typed replies to it."""

import re
from datetime import timedelta
from typing import Any

from bellpull.bot.posts import Post, card_of
from bellpull.bot.request import BotRequest
from bellpull.channels.telegram.entities import Quoted, split_plain
from bellpull.core.interfaces.channel import Button
from bellpull.core.shorthand import read_answer
from bellpull.core.text.display import cut
from bellpull.core.text.masking import mask
from bellpull.decisions.models import QUESTION, DecisionState, Risk
from bellpull.decisions.operations.deciding import APPROVE, REJECT

CONFIRM = "confirm"
CONFIRM_WITHIN = timedelta(minutes=10)

# Yes and no begin too many other sentences, as in "no problem", so they count only alone or before punctuation.
_VERDICT = re.compile(
    r"(?:(approved?|confirm(?:ed)?(?=[.!]*$)|reject(?:ed)?)(?=$|[\s,.:;!—])|(yes|no)(?=$|\s*[\n,.:;!—]))[\s,.:;!—–-]*(.*)",
    re.IGNORECASE | re.DOTALL,
)
_NAMING = re.compile(r"^(d\d+)\b[\s,.:;]*", re.IGNORECASE)
_HEDGE = re.compile(
    r"\b(?:but|if|unless|except|once|after|when|until|provided|later|maybe|wait)\b|^(?:no|not|never|only|or)\b|\?",
    re.IGNORECASE,
)


def read_verdict(text: str) -> tuple[str, str | None] | None:
    """`approve` or `reject` with the note that follows it, or None if the words leave any doubt."""
    found = _VERDICT.fullmatch(text)
    if found is None:
        return None
    word, note = (found[1] or found[2]).lower(), found[3].strip() or None
    if word == "no" or word.startswith(REJECT):
        return None if note and note.startswith("?") else (REJECT, note)
    return None if note and _HEDGE.search(note) else (APPROVE, note)


def tap_card(visit: BotRequest, post: Post, action: str) -> None:
    if (decision := _if_open(visit, post)) is None:
        return
    if action in (APPROVE, CONFIRM):
        _approve(visit, post, decision, None)
    else:
        _decide(visit, decision, REJECT if action == REJECT else decision["options"][int(action) - 1], None)


def reply_to_card(visit: BotRequest, post: Post, text: str) -> None:
    if (decision := _if_open(visit, post)) is None:
        return
    if decision["kind"] == QUESTION:
        _decide(visit, decision, read_answer(text, decision["options"]), None)
    elif (verdict := read_verdict(text)) is None:
        visit.say(
            f"{decision['id']} is still open. Reply to it with approve or reject. Any words after that are a note "
            "for the agent, so they cannot be a condition or a question."
        )
    elif (named := _NAMING.match(verdict[1] or "")) and named[1].lower() != decision["id"]:
        visit.say(f"That was a reply to {decision['id']}, not {named[1]}, so nothing was done. /pending shows both.")
    else:
        note = _NAMING.sub("", verdict[1] or "") or None
        if verdict[0] == APPROVE:
            _approve(visit, post, decision, note)
        else:
            _decide(visit, decision, REJECT, note)


def show_card(visit: BotRequest, decision: Any) -> None:
    with visit.database.read() as tx:
        posts = card_of(tx, decision["id"], visit.now) if decision["state"] == DecisionState.OPEN else []
    if posts:
        visit.show(posts)
    else:
        visit.say(_result(decision), Quoted(cut(mask(decision["summary"]), 300)))


def _find(visit: BotRequest, identifier: str | None) -> Any:
    return visit.look("get_decisions", ids=[identifier])["decisions"][0]


def _if_open(visit: BotRequest, post: Post) -> Any:
    """The decision if it is open. Otherwise the owner is shown what became of it."""
    decision = _find(visit, post.subject)
    if decision["state"] == DecisionState.OPEN:
        return decision
    visit.tell(_result(decision))
    if decision["replaced_by"]:
        while decision["replaced_by"]:
            decision = _find(visit, decision["replaced_by"])
        show_card(visit, decision)
    return None


def _result(decision: Any) -> str:
    identifier, state = decision["id"], decision["state"]
    advice = f" Look for yourself, then run `bellpull retry {identifier}` or `bellpull reject {identifier}`."
    return f"{identifier} is {state}. {decision['sentence']}{advice if state == DecisionState.UNKNOWN else ''}"


def _approve(visit: BotRequest, post: Post, decision: Any, note: str | None) -> None:
    # The second step is a message of its own, so nothing that is sent about the card can stand in for it.
    confirmed = post.asked_at is not None and abs(visit.now - post.asked_at) <= CONFIRM_WITHIN
    # Words after an approval may be a condition, as in "approve tomorrow", and no list of words can tell.
    risky, bare = decision["risk"] == Risk.HIGH, note is None
    note = "\n".join(filter(None, [post.note, note])) or None
    if bare and (confirmed or not risky):
        _decide(visit, decision, APPROVE, note)
        return
    subject = decision["id"]
    lines = [
        f"{subject} is {'high risk, and is ' * risky}not approved yet. Confirm it here, or reply to this with confirm.",
        " ".join(filter(None, [decision["kind"], decision["target"]])),
        Quoted(cut(mask(decision["summary"]), 300)),
        *(
            ["It will be done now and as drafted. The agent only gets this note:", Quoted(cut(mask(note), 300))]
            if note
            else []
        ),
    ]
    parts = split_plain(lines, (Button("Confirm", subject, CONFIRM), Button("Reject", subject, REJECT)))
    visit.show([Post(part, subject, asked_at=visit.now, note=note) for part in parts])
    visit.toast = "This is high risk. Confirm it in the next message."


def _decide(visit: BotRequest, decision: Any, choice: str, note: str | None) -> None:
    # The card is about to be edited, which is all the answer that a typed reply needs.
    visit.toast = visit.act("decide", id=decision["id"], choice=choice, note=note)["sentence"]
