"""Writes a decision's card, for a lock screen: first what is asked, and last who asks and the id.

Every line of an agent's text is quoted, so it cannot pass for bellpull's own words.
"""

import re
from datetime import datetime

from bellpull.core.callers import Role
from bellpull.core.db.database import Tx
from bellpull.core.text.display import cut
from bellpull.core.text.masking import excerpt_safely, mask
from bellpull.core.text.visible import marked
from bellpull.decisions import allowances
from bellpull.decisions.confirm import ON_TARGET
from bellpull.decisions.kinds import ActionKind, ExecutedKind
from bellpull.decisions.models import Decision, Risk
from bellpull.notices import ledger
from bellpull.notices.models import NoticeClass, NoticeDraft

TITLED_CHARACTERS = 60
# Such a target cannot pass for bellpull's own words, so it needs no quoted block.
_PLAIN_TARGET = re.compile(r"[\w./#-]{1,40}", re.ASCII)
PROMPTED_BY = {
    Role.OWNER: "you",
    Role.ASSISTANT: "your assistant, in a turn of yours",
    Role.ROUTINE: "an agent on a schedule",
    Role.WORKER: "an agent acting alone",
    Role.MEMBER: "an agent that someone else prompted",
}


def send_card(tx: Tx, decision: Decision, kind: ActionKind | None, now: datetime) -> None:
    """Queue the card as a notice. `kind` is None for a question."""
    if kind is None:
        buttons = [(cut(mask(option), 40), str(number)) for number, option in enumerate(decision.options, start=1)]
        # If an option is called "reject", choosing that word selects it, so there is no Dismiss button.
        dismiss = [] if "reject" in map(str.casefold, decision.options) else [("Dismiss", "reject")]
        text, buttons = _question(decision), [*buttons, *dismiss]
    else:
        text, buttons = _action(decision, kind), [("Approve", "approve"), ("Reject", "reject")]
        buttons += [("Allow for session", allowances.ALLOW_SESSION)] * allowances.is_offered(decision)
    card = NoticeDraft(
        source=decision.source,
        session=decision.session,
        notice_class=NoticeClass.DECISION,
        kind="decision",
        subject=decision.id,
        title=_title(decision, kind),
        text=text,
        buttons=buttons,
        passes_season=decision.role.covers(Role.ASSISTANT),
    )
    ledger.accept(tx, card, now)


def _title(decision: Decision, kind: ActionKind | None) -> str:
    target = decision.target and excerpt_safely(spelled_out(decision.target), TITLED_CHARACTERS)
    if kind is None:
        return f"Question about {target}" if target else "Question"
    return f"{'HIGH RISK approval' if decision.risk is Risk.HIGH else 'Approval'} for {target}"


def _question(decision: Decision) -> str:
    options = [marked(f"{number}. {option}", "> ") for number, option in enumerate(decision.options, start=1)]
    about = f" about `{decision.target}`" if decision.target else ""
    yes_or_no = [option.casefold() for option in decision.options] == ["yes", "no"]
    listed = ["\n".join(["Choose from:", *options])] if options and not yes_or_no else []
    blocks = [marked(decision.summary, "> "), *listed]
    return "\n\n".join([*blocks, f"A {'yes-or-no ' * yes_or_no}question{about}{_origin(decision)} ({decision.id})"])


def _action(decision: Decision, kind: ActionKind) -> str:
    passages = list(kind.describe(decision))
    risk = "**HIGH RISK**" if decision.risk is Risk.HIGH else f"{decision.risk.capitalize()} risk"
    about, on_target = "", (ON_TARGET, decision.target)
    if on_target in passages and _PLAIN_TARGET.fullmatch(decision.target or ""):
        passages.remove(on_target)
        about = f" for `{decision.target}`"
    ending = f"{risk} request{about}{_origin(decision)} ({decision.id})"
    if not isinstance(kind, ExecutedKind):
        # bellpull's sentence would be the same on every card, and push the command off the lock screen.
        passages[0] = "", passages[0][1]
        if allowances.is_offered(decision):
            ending = f"Allow for session covers only this exact command.\n{ending}"
    blocks = [
        "\n".join(filter(None, [sentence, exact and f"```\n{marked(exact, '│ ')}\n```"]))
        for sentence, exact in passages
    ]
    said = "\n".join(filter(None, [decision.summary, decision.rationale]))
    return "\n\n".join([*blocks, f"The agent says:\n{marked(said, '> ')}", *decision.remarks, ending])


def _origin(decision: Decision) -> str:
    """Who prompted the request. The owner is not told that about their own."""
    return "" if decision.role is Role.OWNER else f" from {PROMPTED_BY[decision.role]}"


def spelled_out(text: str) -> str:
    """The text with each invisible character written as its code, so that the owner sees all that they approve."""
    return marked(text, "")
