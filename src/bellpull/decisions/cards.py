"""Writes a decision's card. Every line of an agent's text is quoted, so it cannot pass for bellpull's own words."""

from datetime import datetime

from bellpull.core.callers import Role
from bellpull.core.db.database import Tx
from bellpull.core.text.display import cut
from bellpull.core.text.masking import mask
from bellpull.core.text.visible import marked
from bellpull.decisions.kinds import ActionKind
from bellpull.decisions.models import Decision, Risk
from bellpull.notices import ledger
from bellpull.notices.models import NoticeClass, NoticeDraft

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
    card = NoticeDraft(
        source=decision.source,
        session=decision.session,
        notice_class=NoticeClass.DECISION,
        kind="decision",
        subject=decision.id,
        text=text,
        buttons=buttons,
        passes_season=decision.role.covers(Role.ASSISTANT),
    )
    ledger.accept(tx, card, now)


def _question(decision: Decision) -> str:
    options = [marked(f"{number}. {option}", "> ") for number, option in enumerate(decision.options, start=1)]
    about = f", about `{decision.target}`" if decision.target else ""
    blocks = [f"Question {decision.id}{about}{_origin(decision)}:", marked(decision.summary, "> ")]
    blocks += ["Choose from:", "\n".join(options)] if options else []
    return "\n\n".join([*blocks, f"`bellpull answer {decision.id} …`"])


def _action(decision: Decision, kind: ActionKind) -> str:
    risk = "**HIGH RISK**" if decision.risk is Risk.HIGH else f"{decision.risk} risk"
    blocks = [f"Request {decision.id} ({risk}){_origin(decision)}."]
    for sentence, exact in kind.describe(decision):
        blocks += [sentence, f"```\n{marked(exact, '│ ')}\n```"] if exact else [sentence]
    said = "\n".join(filter(None, [decision.summary, decision.rationale]))
    blocks += ["The agent says:", marked(said, "> "), *decision.remarks]
    return "\n\n".join([*blocks, f"`bellpull approve {decision.id}` or `bellpull reject {decision.id}`"])


def _origin(decision: Decision) -> str:
    """Who prompted the request. The owner is not told that about their own."""
    return "" if decision.role is Role.OWNER else f", from {PROMPTED_BY[decision.role]}"


def spelled_out(text: str) -> str:
    """The text with each invisible character written as its code, so that the owner sees all that they approve."""
    return marked(text, "")
