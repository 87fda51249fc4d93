"""Handles the gap between a backup and its restore, in which anything that was pending may have been done."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import delete, func, select, update

from bellpull.agent.turns import queue
from bellpull.agent.turns.models import APPROVED, TurnState
from bellpull.bot.bots import BotStates
from bellpull.bot.tables import outgoing
from bellpull.core.callers import Role
from bellpull.core.db.database import Tx
from bellpull.core.db.tables import audit, tokens
from bellpull.core.zone import owner_zone
from bellpull.decisions import store
from bellpull.decisions.allowances import allowances
from bellpull.decisions.confirm import Confirm
from bellpull.decisions.models import QUESTION, DecisionState
from bellpull.decisions.operations.gating import void_answers
from bellpull.decisions.tables import decisions
from bellpull.integrations.github.actions.close import CloseAction
from bellpull.notices import ledger
from bellpull.notices.tables import IS_UNSENT, NOTICES, messages
from bellpull.server import storage
from bellpull.server.backup import revoked_list
from bellpull.server.web.tables import sign_ins

_SINCE = "bellpull was restored from a backup, and it may have been done since"
_MOST_NAMED = 20


class StoredAccess(NamedTuple):
    """The tokens and paired chats in a database."""

    founded: datetime | None
    last_call: datetime | None
    digests: set[str]
    chats: set[tuple[str, str]]

    @classmethod
    def load(cls, tx: Tx) -> "StoredAccess":
        return cls(
            storage.founded(tx),
            tx.execute(select(func.max(audit.c.at))).scalar(),
            set(tx.execute(select(tokens.c.digest)).scalars()),
            {(bot, each.chat) for bot, state in BotStates.load(tx).bots.items() for each in state.pairings},
        )

    def in_use_at(self, granted_at: datetime) -> bool:
        """Whether this database was still in use at that time, and so would hold the grant unless it was revoked."""
        return self.last_call is not None and granted_at <= self.last_call


def numbers_to_skip(made_at: datetime, now: datetime) -> int:
    """How many ids to skip. Cards in chats, and agents, hold ids from the gap, which must never be reused."""
    return 1000 + max(0, int((now - made_at).total_seconds()))


def make_safe(tx: Tx, made_at: datetime, replaced: StoredAccess, now: datetime) -> list[str]:
    """Keep a restored database from repeating actions or reviving access. Returns what the owner is told."""
    if replaced.founded != StoredAccess.load(tx).founded:
        replaced = StoredAccess(None, None, set(), set())
    tx.execute(delete(sign_ins))
    tx.execute(delete(allowances))  # They may have been revoked since.
    void_answers(tx, now)  # A gated call may have claimed one since.
    _interrupt_turns(tx, made_at)
    report = [
        f"bellpull was restored from a backup of {made_at.astimezone(owner_zone(tx)):%a %Y-%m-%d %H:%M}. "
        "Whatever was added, changed or deleted after that is undone, and every browser is signed out.",
        *_recheck_decisions(tx, made_at, now),
        _mark_notices_uncertain(tx, now),
        *_review_tokens(tx, replaced),
        *_review_chats(tx, replaced),
    ]
    report = list(filter(None, report))
    ledger.raise_alarm(tx, "\n\n".join(report), now)
    return report


def _recheck_decisions(tx: Tx, made_at: datetime, now: datetime) -> list[str]:
    checked, unknown, lapsed, still_open = [], [], [], []
    actions = decisions.c.kind.not_in([QUESTION, Confirm.name])
    for each in store.where(tx, actions, decisions.c.state.in_([DecisionState.APPROVED, DecisionState.EXECUTING])):
        attempt = {"attempted_at": each.attempted_at or made_at}
        if each.kind == CloseAction.name and "body" in each.payload and "url" not in each.progress:
            # On finding its comment the executor would go on to close a thread that may have been reopened.
            doubt = {"verify_until": now, "result": {"reason": _SINCE}}
            store.move(tx, each, DecisionState.UNKNOWN, now, f"Unknown: {_SINCE}.", **attempt, **doubt)
            unknown.append(each.id)
            continue
        checked.append(each.id)
        if each.state is DecisionState.APPROVED:
            # From `executing` the executor only reads, and leaves it to the owner if it finds nothing.
            store.move(
                tx, each, DecisionState.EXECUTING, now, f"Checking: {_SINCE}.", **attempt, due_at=now, verify_until=None
            )
    for each in store.where(tx, decisions.c.state == DecisionState.OPEN):
        if each.kind == Confirm.name:  # The agent acts on it by its own means, which leaves no trace to look for.
            lapsed.append(store.lapse(tx, each, now, _SINCE).id)
        else:
            still_open.append(each.id)
    return [
        _listing("Approved, so looked for on GitHub, and not posted again unless you retry", checked),
        _listing("Perhaps done; look, then run `bellpull retry` or `bellpull reject`", unknown),
        _listing("Lapsed, since the agent may have done them already", lapsed),
        _listing("Open, though you may have answered them already", still_open),
    ]


def _interrupt_turns(tx: Tx, made_at: datetime) -> None:
    for turn in queue.where(tx, queue.IS_UNFINISHED):
        queue.change(tx, turn, digest=None)
        if turn.details.get(APPROVED):
            # It then ends as one that a crash interrupted: the owner is told, and it does not start again.
            queue.change(tx, turn, state=TurnState.RUNNING, asked_at=turn.asked_at or made_at)


def _mark_notices_uncertain(tx: Tx, now: datetime) -> str:
    unsent = ledger.load(tx, NOTICES.where(IS_UNSENT))
    ledger.add_event(tx, unsent, now, "It was restored from a backup, so it may have been sent before.")
    tx.execute(update(messages).where(messages.c.closed_at.is_(None)).values(uncertain=True))
    tx.execute(update(outgoing).values(uncertain=True))
    return f"Notices that were waiting then ({len(unsent)}), and reminders and jobs due since, may come a second time."


def _review_tokens(tx: Tx, replaced: StoredAccess) -> list[str]:
    ended, unsure = [], []
    for token in tx.execute(select(tokens).order_by(tokens.c.name)).all():
        if token.digest in replaced.digests:
            continue
        # An owner's token can approve, and the command line needs none, so it gets no benefit of the doubt.
        if replaced.in_use_at(token.created_at) or token.role == Role.OWNER:
            ended.append(token.name)
        else:
            unsure.append(token.name)
    revoked_list.revoke(tx, ended)
    return [
        _listing("Tokens that are revoked, since they were or may have been", ended),
        _listing("Tokens that work again; if you had revoked one, run `bellpull token revoke`", unsure),
    ]


def _review_chats(tx: Tx, replaced: StoredAccess) -> list[str]:
    states, bots, ended, unsure = BotStates.load(tx), {}, [], []
    for bot, state in states.bots.items():
        missing = [each for each in state.pairings if (bot, each.chat) not in replaced.chats]
        gone = [each for each in missing if replaced.in_use_at(each.at)]
        ended += [each.name for each in gone]
        unsure += [each.name for each in missing if each not in gone]
        kept = tuple(each for each in state.pairings if each not in gone)
        # With its old cursor, a bot would carry out again what the owner has written since the backup.
        bots[bot] = state.model_copy(update={"pairings": kept, "code": None, "cursor": None})
    states.change(tx, bots=bots)
    return [
        _listing("Chats that stay unpaired", ended),
        _listing("Chats that are paired; if you had unpaired one, do so again", unsure),
    ]


def _listing(what: str, names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
    return f"{what}: {', '.join(names[:_MOST_NAMED])}{more}." if names else ""
