"""What hooks report about their sessions, and what the owner reads and revokes."""

import secrets
from datetime import timedelta
from typing import Any

from sqlalchemy import update

from bellpull.core import limits
from bellpull.core.callers import Role
from bellpull.core.errors import Invalid, NotFound
from bellpull.core.ids import number_of
from bellpull.core.interfaces.channel import Button, answer_hint
from bellpull.core.operations import Awaited, Call, operation, quota
from bellpull.core.text.markdown import one_line, render_plain
from bellpull.core.text.masking import cut_safely, mask
from bellpull.decisions import allowances
from bellpull.decisions import store as decision_store
from bellpull.decisions.schemas import DecisionId, own
from bellpull.integrations.sessions import store, views
from bellpull.integrations.sessions.loops import SESSIONS
from bellpull.integrations.sessions.models import RuntimeSession, SessionState
from bellpull.integrations.sessions.schemas import (
    HeldAtDesk,
    HeldNotice,
    ListSessionsArguments,
    NoticePreview,
    PresenceArguments,
    PresenceReport,
    ReportedSession,
    RevokedAllowance,
    SessionList,
    SessionReport,
)
from bellpull.integrations.sessions.tables import IS_LIVE, IS_UNENDED, sessions
from bellpull.notices import ledger, presence
from bellpull.notices.active_channels import Channels
from bellpull.notices.headlines import headline
from bellpull.notices.models import HOLDS, Notice, NoticeClass, NoticeDraft, Reason
from bellpull.notices.operations.notify import accept_from_caller
from bellpull.notices.tables import IS_UNSENT, NOTICES, notices

PAGE = 100
PREVIEW_CHARACTERS = 400
_WENT_ON = "The session has gone on."


class ReportingOperations:
    def __init__(self, channels: Channels) -> None:
        self._channels = channels

    @operation(Role.WORKER, for_hooks=True)
    def report_session(self, call: Call, args: SessionReport) -> ReportedSession:
        """Say what a coding agent's session is doing, and whether the owner is at it.

        `working` withdraws the unsent notice whose topic is the session. `ended` ends its cards and allowances.
        """
        tx, now, state = call.tx, call.now, SessionState(args.state) if args.state else None
        if args.needs_you and state is not SessionState.BLOCKED:
            raise Invalid("`needs_you` goes only with the state `blocked`.", "Leave it out.")
        session = _register(call, args)
        if state:
            since = session.since if state is session.state else now
            session = store.change(tx, session, state=state, since=since, detail=args.detail)
        if state is SessionState.ENDED:
            store.close(tx, session, now, "its session has ended")
            if args.by_owner:
                store.withdraw_news(tx, session, now, "The session was closed at the terminal.")
        elif state and state is not SessionState.BLOCKED:
            store.clear_needs_you(tx, session, now, _WENT_ON)
        if state is SessionState.WORKING:
            store.withdraw_news(tx, session, now, _WENT_ON)
        _record_presence(call, args)
        if args.needs_you and session.needs_you is None:
            self._send_needs_you(call, session, args.needs_you)
        return ReportedSession(id=session.id, state=session.state)

    @operation(Role.WORKER, for_hooks=True)
    def report_presence(self, call: Call, args: PresenceArguments) -> Awaited[HeldAtDesk]:
        """Say that sessions still run and whether the owner is at them, and read what is held so as to show it there.

        It affects only your own cards and notices. Two minutes after the last input reported, the owner is away.
        """
        if (after := number_of(args.after or "n0", "n")) is None:
            raise Invalid("`after` is not a notice's id.", "Pass the last id that you were given, such as n3.")
        for report in args.sessions:
            _record_presence(call, report)
        named = (
            sessions.c.source == call.caller.source,
            sessions.c.session.in_([each.session for each in args.sessions]),
        )
        call.tx.execute(update(sessions).where(*named, IS_UNENDED), {"seen_at": call.now, "lost": False})
        call.tx.hint(SESSIONS)

        def look(later: Call) -> tuple[HeldAtDesk, bool]:
            held = _held(later)
            listed = [HeldNotice(id=notice.id, session=notice.session) for notice in held]
            newest = held[-1] if held else None
            return HeldAtDesk(held=listed, newest=newest and _preview(newest)), bool(newest and newest.seq > after)

        present, has_new = look(call)
        return Awaited(present, 0 if has_new else args.wait_seconds, HOLDS, look)

    def _send_needs_you(self, call: Call, session: RuntimeSession, text: str) -> None:
        # A subject is cleared only once, so each wait has its own.
        subject = f"{session.id}-{secrets.token_hex(4)}"
        draft = NoticeDraft(
            source=session.source,
            session=session.session,
            notice_class=NoticeClass.DECISION,
            kind="needs_you",
            title=f"{session.project}: needs you",
            text=text,
            subject=subject,
            key=subject,
            passes_season=call.caller.role.covers(Role.ASSISTANT),
        )
        accept_from_caller(call, self._channels, draft)
        store.change(call.tx, session, needs_you=subject)


def _register(call: Call, args: SessionReport) -> RuntimeSession:
    """The reported session, marked as just seen. One that is new, or resumed by a new process, is working."""
    tx, now, source = call.tx, call.now, call.caller.source
    tx.hint(SESSIONS)
    seen = args.model_dump(include={"runtime", "project", "process"})
    seen.update(seen_at=now, lost=False)
    started: dict[str, Any] = {"state": SessionState.WORKING, "since": now, "detail": None}
    known = store.find(tx, source, args.session)
    if known and known.process != args.process:
        allowances.end_all(tx, source, known.session)
        return store.change(tx, store.clear_needs_you(tx, known, now, _WENT_ON), **seen, **started)
    if known:
        return store.change(tx, known, **seen)
    live = store.where(tx, sessions.c.source == source, IS_LIVE)
    # Some runtimes keep one process for weeks, and never say that a conversation is over.
    if len(live) >= limits.LIVE_SESSIONS:
        stalest = min(live, key=lambda each: (each.state is SessionState.BLOCKED, each.since, each.seq))
        store.close(tx, stalest, now, "newer sessions took the place of its own")
        store.change(tx, stalest, state=SessionState.ENDED, since=now, detail="Newer sessions took its place.")
    return store.create(tx, RuntimeSession(0, source, args.session, needs_you=None, **seen, **started))


def _record_presence(call: Call, report: PresenceReport) -> None:
    tx, now, source = call.tx, call.now, call.caller.source
    left = 0 if report.idle_seconds is None else max(limits.AWAY_SECONDS - report.idle_seconds, 0)
    until = now + timedelta(seconds=left)
    if presence.record(tx, source, report.session, until, now):
        quota.charge(tx, source, quota.cost(report.session), now, ledger.raise_alarm, quota.used(tx, source))
    # A hold that is now too short is extended when it ends.
    too_long = notices.c.source == source, notices.c.reason == Reason.AT_DESK, notices.c.until > until
    ledger.reroute_all(tx, now, *too_long)


def _held(call: Call) -> list[Notice]:
    query = NOTICES.where(notices.c.source == call.caller.source, IS_UNSENT, notices.c.reason == Reason.AT_DESK)
    return ledger.load(call.tx, query.order_by(notices.c.seq.desc()).limit(PAGE))[::-1]


def _preview(notice: Notice) -> NoticePreview:
    buttons = [Button(label, notice.subject or "", action) for label, action in notice.buttons or ()]
    text = render_plain(mask(cut_safely(notice.text, PREVIEW_CHARACTERS)))
    title = mask(headline(notice.source, notice.title, [notice]) or "")
    return NoticePreview(title=one_line(title), text=f"{text}\n{answer_hint(buttons).strip()}".strip())


class SessionListOperations:
    @operation(Role.OWNER, read_only=True)
    def list_sessions(self, call: Call, args: ListSessionsArguments) -> SessionList:
        """List what each coding agent's session is doing, and what you have allowed for the rest of it."""
        ended = store.where(call.tx, ~IS_UNENDED, limit=PAGE) if args.ended else []
        return SessionList(sessions=views.describe(call.tx, [*views.current(call.tx, call.now), *ended], call.now))

    @operation(Role.OWNER)
    def revoke_allowance(self, call: Call, args: DecisionId) -> RevokedAllowance:
        """Take back what you allowed for a session on this card, so that the agent has to ask again."""
        card = own(call, args.id)
        if not allowances.revoke(call.tx, card):
            raise NotFound(
                f"{card.id} allows nothing for a running session.", "`bellpull sessions` lists those that do."
            )
        decision_store.add_history(call.tx, card, call.now, "No longer allowed for the rest of its session.")
        return RevokedAllowance(sentence=f"Revoked {card.id}. The agent has to ask again.")
