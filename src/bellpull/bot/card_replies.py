"""Handles taps on a decision's card, and typed replies to it."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any

from bellpull.bot.buttons import show_more
from bellpull.bot.posts import Post, Quoted, compose, render_card
from bellpull.bot.request import BotRequest
from bellpull.core.interfaces.channel import Button
from bellpull.core.interfaces.interactive_channel import MORE
from bellpull.core.shorthand import read_answer
from bellpull.core.text.display import cut
from bellpull.core.text.masking import mask
from bellpull.decisions.allowances import ALLOW_SESSION
from bellpull.decisions.cards import spelled_out
from bellpull.decisions.confirm import Confirm
from bellpull.decisions.models import QUESTION, DecisionState, Risk
from bellpull.decisions.operations.deciding import APPROVE, REJECT, ConfirmationNeeded

CONFIRM = "confirm"
CONFIRM_WITHIN = timedelta(minutes=10)

# Yes and no begin too many other sentences, as in "no problem", so they count only alone or before punctuation.
_CHOICE = re.compile(
    r"(?:(approved?|confirm(?:ed)?(?=[.!]*$)|reject(?:ed)?)(?=$|[\s,.:;!—])|(yes|no)(?=$|\s*[\n,.:;!—]))[\s,.:;!—–-]*(.*)",
    re.IGNORECASE | re.DOTALL,
)
_FOR_SESSION = re.compile(r"(?:allow|approve)[ _](?:for )?(?:this |the )?session[.!]*", re.IGNORECASE)
_DECISION_ID = re.compile(r"^(d\d+)\b[\s,.:;]*", re.IGNORECASE)
_CONDITION = re.compile(
    r"\b(?:but|if|unless|except|once|after|when|until|provided|later|maybe|wait)\b|^(?:no|not|never|only|or)\b|\?",
    re.IGNORECASE,
)


def read_choice(text: str) -> tuple[str, str | None] | None:
    """`approve` or `reject` with the note that follows it, or None if the words leave any doubt."""
    found = _CHOICE.fullmatch(text)
    if found is None:
        return None
    word, note = (found[1] or found[2]).lower(), found[3].strip() or None
    if word == "no" or word.startswith(REJECT):
        return None if note and note.startswith("?") else (REJECT, note)
    return None if note and _CONDITION.search(note) else (APPROVE, note)


def tap_card(request: BotRequest, post: Post, action: str) -> None:
    if (decision := _if_open(request, post)) is None:
        return
    if action == MORE:
        show_more(request, post)
    elif action in (APPROVE, CONFIRM):
        _approve(request, post, decision, None)
    elif action == ALLOW_SESSION:
        _decide(request, decision, action, None)
    else:
        _decide(request, decision, REJECT if action == REJECT else decision["options"][int(action) - 1], None)


def reply_to_card(request: BotRequest, post: Post, text: str) -> None:
    if (decision := _if_open(request, post)) is None:
        return
    if decision["kind"] == QUESTION:
        _decide(request, decision, read_answer(text, decision["options"]), None)
    elif _FOR_SESSION.fullmatch(text):
        _decide(request, decision, ALLOW_SESSION, None)
    elif (choice := read_choice(text)) is None:
        request.say(
            f"{decision['id']} is still open. Reply to it with approve or reject. Any words after that are a note "
            "for the agent, so they cannot be a condition or a question."
        )
    elif (named := _DECISION_ID.match(choice[1] or "")) and named[1].lower() != decision["id"]:
        advice = request.suggest("/pending shows both.")
        request.say(f"That was a reply to {decision['id']}, not {named[1]}, so nothing was done.{advice}")
    else:
        note = _DECISION_ID.sub("", choice[1] or "") or None
        if choice[0] == APPROVE:
            _approve(request, post, decision, note)
        else:
            _decide(request, decision, REJECT, note)


def show_card(request: BotRequest, decision: Any) -> None:
    with request.database.read() as tx:
        posts = (
            render_card(tx, request.bot, decision["id"], request.now) if decision["state"] == DecisionState.OPEN else []
        )
    if posts:
        request.show(posts)
    else:
        request.say(_describe_state(decision), Quoted(cut(mask(decision["summary"]), 300)))


def _find(request: BotRequest, identifier: str | None) -> Any:
    return request.read("get_decisions", ids=[identifier])["decisions"][0]


def _if_open(request: BotRequest, post: Post) -> Any:
    """The decision if it is open. Otherwise the owner is shown what became of it."""
    decision = _find(request, post.subject)
    if decision["state"] == DecisionState.OPEN:
        return decision
    request.answer(f"{_describe_state(decision)}\nNothing was changed.")
    if decision["replaced_by"]:
        while decision["replaced_by"]:
            decision = _find(request, decision["replaced_by"])
        show_card(request, decision)
    return None


def _describe_state(decision: Any) -> str:
    identifier, state = decision["id"], decision["state"]
    advice = f" Look for yourself, then run `bellpull retry {identifier}` or `bellpull reject {identifier}`."
    return f"{identifier} is {state}. {decision['sentence']}{advice if state == DecisionState.UNKNOWN else ''}"


def _approve(request: BotRequest, post: Post, decision: Any, note: str | None) -> None:
    # The second step is a message of its own, so that no tap on the card or reply to it can count as it.
    confirmed = post.asked_at is not None and abs(request.now - post.asked_at) <= CONFIRM_WITHIN
    # Words after an approval may be a condition, as in "approve tomorrow", and no list of words can tell.
    risky, bare = decision["risk"] == Risk.HIGH, note is None
    note = "\n".join(filter(None, [post.note, note])) or None
    if bare:
        with suppress(ConfirmationNeeded):
            _decide(request, decision, APPROVE, note, confirmed=confirmed)
            return
    subject, kind = decision["id"], "" if decision["kind"] == Confirm.name else f"{decision['kind']} "
    lines = [
        f"This is {'high risk, and ' * risky}not approved yet:",
        Quoted(cut(mask(spelled_out(decision["payload"].get("description") or decision["summary"])), 300)),
        Quoted(mask(spelled_out(f"{kind}on {decision['target']}"))),
        *(
            ["It will be done now and as drafted. The agent only gets this note:", Quoted(cut(mask(note), 300))]
            if note
            else []
        ),
        f"Confirm it here, or reply to this with confirm ({subject})",
    ]
    written = compose(request.bot, lines, (Button("Confirm", subject, CONFIRM), Button("Reject", subject, REJECT)))
    request.show([replace(each, subject=subject, asked_at=request.now, note=note) for each in written])
    request.toast = "This is high risk. Confirm it in the next message."


def _decide(request: BotRequest, decision: Any, choice: str, note: str | None, *, confirmed: bool = False) -> None:
    # The card is about to be edited, which is all the answer that a typed reply needs.
    request.toast = request.act("decide", id=decision["id"], choice=choice, note=note, confirmed=confirmed)["sentence"]
