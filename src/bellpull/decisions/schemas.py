"""The arguments and results of the operations on decisions."""

from datetime import date, datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from bellpull.core import limits
from bellpull.core.errors import NotFound
from bellpull.core.operations import Call
from bellpull.core.operations.attaching import Attaching
from bellpull.core.operations.fields import WHOLE, Arguments, Created, Label, Result, Text
from bellpull.decisions import store
from bellpull.decisions.models import Decision, DecisionState, Risk
from bellpull.notices.schemas import AttachmentView


class DecisionView(Result):
    id: str
    kind: str
    """`question`, or the kind of action."""
    state: DecisionState
    final: bool
    """Whether there is nothing more to wait for."""
    choice: str | None
    """`approve`, `reject`, an option, or the owner's own words. Whether an action may go ahead is told by `state`."""
    note: str | None
    result: dict[str, Any] | None
    """`url` for what was posted; `payload` for the owner's version if it is `edited`; `reason` for why it
    lapsed, failed or is unknown."""
    sentence: str
    """The latest thing that happened to it."""
    source: str
    session: str | None
    summary: str
    """The question, or the action's summary."""
    options: list[str]
    target: str | None
    payload: dict[str, Any]
    """What is or was to be done, as the owner edited it if they did."""
    risk: Risk
    automatic: bool
    replaced_by: str | None
    expires_at: datetime


def view(call: Call, decision: Decision) -> DecisionView:
    shared = {name: value for name, value in decision._asdict().items() if name in DecisionView.model_fields}
    shared["expires_at"] = decision.expires_at.astimezone(call.zone)
    sentence = latest_sentence(call, decision)
    return DecisionView(id=decision.id, final=decision.ended_at is not None, sentence=sentence, **shared)


def latest_sentence(call: Call, decision: Decision) -> str:
    return store.latest_sentence(call.tx, decision, for_owner=call.caller.is_owner)


def bound_to(call: Call) -> str | None:
    """The only target that the calling turn may act on, if any. Such turns share a source but not their decisions."""
    return call.caller.grant.target if call.caller.grant else None


def own(call: Call, public_id: str) -> Decision:
    """A decision that this caller may see: any for the owner, and otherwise only its own."""
    decision = store.find(call.tx, public_id)
    caller = call.caller
    # A new token that reuses a name with a lower role must not read the old token's answers.
    mine = decision and decision.source == caller.source and caller.role.covers(decision.role)
    if decision is None or not (caller.is_owner or (mine and bound_to(call) in (None, decision.target))):
        hint = "`bellpull pending` lists the open ones." if caller.is_owner else "`get_decisions` lists yours."
        raise NotFound(f"You have no decision with the id {public_id!r}.", hint)
    return decision


def _distinct(options: list[str]) -> list[str]:
    if len({option.casefold() for option in options}) < len(options):
        raise ValueError("two options are the same")
    return options


class CardArguments(Attaching):
    session: Label | None = None
    """Names your piece of work. Details: give it, so that one busy session does not hold up your others."""
    expires_at: Label | None = None
    """When to give up: ISO 8601, `5pm` or `2h`. Details: without it, after 7 days outside seasons."""


class AskArguments(CardArguments):
    question: Text
    """Details: what to ask the owner."""
    options: Annotated[list[Label], Field(max_length=10), AfterValidator(_distinct)] | None = None
    """Choices. The owner may also answer freely."""


class RequestArguments(CardArguments):
    kind: Label
    """`confirm`, or `github.` and one of `first_response`, `comment`, `close`, `label`, `merge`."""
    target: Label
    """`owner/repo#N`, or for `confirm` what you will act on. Details: for GitHub, a URL will also do."""
    payload: dict[str, Any]
    """`{description, arguments?: object}` to confirm; `{body}` to respond or comment; `{body?, reason?}` to close;
    `{add?, remove?}` to label; `{sha, method?}` to merge."""
    summary: Text
    """What this is for, in a line."""
    rationale: Text | None = None
    """Details: why, if the owner may want to know."""
    risk: Risk = Risk.LOW
    """`high` makes the owner confirm twice. Details: it is never automatic."""


class NewDecision(DecisionView, Created):
    pass


PAGE = 100


class GetDecisionsArguments(Arguments):
    ids: Annotated[list[Label], Field(min_length=1, max_length=PAGE)] | None = None
    """Without it, your latest 100. Details: newest first."""
    state: DecisionState | None = None
    """A filter, without `ids`."""
    before: Label | None = None
    """Only those older than this id. Details: not with `ids`."""
    wait_seconds: Annotated[float, Field(ge=0, le=limits.WAIT_SECONDS), WHOLE] = 0
    """Wait for one to become final. Over MCP it returns after 25 seconds; call again."""


class DecisionList(Result):
    decisions: list[DecisionView]


class DecisionId(Arguments):
    id: Label
    """Such as `d3`."""


class DecideArguments(DecisionId):
    choice: Text
    """`approve` or `reject`. For a question: an option, your own words, or `reject` to dismiss it.
    For an action that failed or is unknown: `retry`, or `reject` to give it up, as also one that is kept waiting.
    For a coding agent's permission request, `allow_session` approves it and its exact repeats in that session."""
    note: Text | None = None
    """Passed on to the agent."""
    payload: dict[str, Any] | None = None
    """With `approve`: do this instead of what was drafted. Fields that are left out stay as they are.
    A `confirm` that this changes ends as `edited`."""
    confirmed: bool = False
    """Set by the page and by channels once the owner has confirmed a high-risk action. Other callers need not."""


class DismissArguments(Arguments):
    source: Label
    """Whose cards: a token's name, or any other `source`."""
    note: Text | None = None
    """Passed on to the agent with each."""


class Dismissed(Result):
    ids: list[str]
    sentence: str


class ReviewArguments(Arguments):
    which: Literal["waiting", "history", "named"] = "waiting"
    """`waiting`: those that need the owner. `history`: the rest. `named`: only `ids`."""
    ids: Annotated[list[Label], Field(max_length=200)] | None = None
    """These too, whatever their state, if they are still kept."""
    before: Label | None = None
    """Only those older than this one."""
    limit: Annotated[int, Field(ge=1, le=100), WHOLE] = 30
    """How many to return, beside `ids`."""
    source: Label | None = None
    """Only this source's, beside `ids`."""
    newest_first: bool = False
    """Without it, only the history is newest first."""


class Passage(Result):
    sentence: str
    """bellpull's own words."""
    exact: str | None
    """The text that they introduce, with characters that draw nothing spelled out."""


class PayloadField(Result):
    name: str
    required: bool
    choices: list[str]
    """Empty for free text."""
    is_object: bool
    """Whether it holds a JSON object, and not a text."""


class EarlierDraft(Result):
    id: str
    state: DecisionState
    note: str | None
    payload: dict[str, Any]


class Card(DecisionView):
    at: datetime
    prompted_by: str
    passages: list[Passage]
    """Exactly what an action does."""
    attachments: list[AttachmentView]
    rationale: str | None
    remarks: list[str]
    would_pass: bool | None
    """Whether it passed the first-response checks, where they could be run."""
    fields: list[PayloadField]
    """What can be edited."""
    drafted: dict[str, Any] | None
    """The agent's own payload, if the owner edited it."""
    previous: EarlierDraft | None
    """The draft that this one follows."""
    choices: list[str]
    """Which of `approve`, `allow_session`, `reject` and `retry` `decide` takes now."""


class Cards(Result):
    cards: list[Card]
    more: bool
    waiting: dict[str, int]
    """How many need the owner in all, by source."""


class AutonomyArguments(Arguments):
    weeks: Annotated[int, Field(ge=1, le=520), WHOLE] = 12
    """How many weeks to cover, this one included."""


class WeekOfCards(Result):
    week: date
    """Its Monday. A request counts in the week in which it was made."""
    kind: str
    source: str
    automatic: int = 0
    """Done with no card."""
    approved: int = 0
    """Cards approved as drafted."""
    edited: int = 0
    rejected: int = 0
    lapsed: int = 0
    expired: int = 0
    open: int = 0
    checks_passed: int = 0
    """Cards that the first-response checks, as they stood then, would have let through."""
    checks_stopped: int = 0
    passed_but_unwanted: int = 0
    """Those of `checks_passed` that the owner edited or rejected: what `auto` would have got wrong."""


class Autonomy(Result):
    weeks: list[WeekOfCards]
