"""Handles one incoming event: works out who sent it, refuses it or carries it out, and queues the answers."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from bellpull.agent.turns.kinds import Audience
from bellpull.bot import agent_chat, pairing, posts
from bellpull.bot.bots import Bot, BotState, RefusalCount, SenderRole
from bellpull.bot.buttons import show_more, use_button
from bellpull.bot.card_replies import reply_to_card, tap_card
from bellpull.bot.commands import ASK, COMMANDS, help_lines
from bellpull.bot.guessing import after_wrong_code
from bellpull.bot.new_reminders import choose_reading
from bellpull.bot.notice_replies import is_about_notices, reply_to_notices, tap_notices
from bellpull.bot.posts import Reply
from bellpull.bot.reminder_replies import answer_reminder, is_reminder
from bellpull.bot.request import BotRequest
from bellpull.core import failures
from bellpull.core.checks import rough_duration
from bellpull.core.db.database import Database, Tx
from bellpull.core.errors import BellpullError, Conflict, RateLimited, TooLarge, Unavailable, unexpected
from bellpull.core.ids import number_of
from bellpull.core.interfaces.interactive_channel import MORE, MOST_EVENTS, Incoming
from bellpull.core.operations import Call, audit
from bellpull.core.operations.catalogue import Catalogue
from bellpull.core.operations.fields import Arguments
from bellpull.core.zone import owner_zone
from bellpull.notices import daily_quota
from bellpull.notices.pacing import Pacing
from bellpull.when import WhenError

log = logging.getLogger(__name__)

# Only the last batch comes again, and an event may leave two ids: its own and its album's.
REMEMBERED_IDS = 3 * MOST_EVENTS
# For each role, so that a stranger can neither fill the disk nor crowd out the others.
REFUSALS_PER_DAY = 100
# Replies share one queue and one rate limit, which a member must not be able to fill.
ANSWERED_PER_DAY = 10
# After a crash or a time-out, bellpull never learned the first copy's id.
_LATER_COPY = " If that message came twice, answer the later copy."


class TooEarly(Exception):
    """The event refers to a message whose receipt may be about to be recorded. It can only be one of `awaited`."""

    def __init__(self, awaited: set[str]) -> None:
        self.awaited = awaited


class _AuditEntry(Arguments):
    """What the audit trail, which only the owner reads, keeps of an event."""

    user: str
    reason: str
    subject: str | None = None


class IncomingHandler:
    def __init__(self, bot: Bot, catalogue: Catalogue, database: Database, require_lease: Callable[[Tx], None]) -> None:
        """`require_lease` raises `Unavailable` unless this process still has the bot's lease."""
        self._bot = bot
        self._catalogue = catalogue
        self._database = database
        self._require_lease = require_lease

    def handle(self, event: Incoming, now: datetime, *, awaited: set[str] | None) -> str:
        """Carry out an event, queue its replies and mark it as handled. Returns the answer to a tap.

        `awaited` is None at the first try, and then what its `TooEarly` named: nothing sent later can be its message.
        """
        bot = self._bot
        with self._database.read() as tx:
            state = bot.state(tx)
            # Asked before `find`, or a send that is recorded between the two would be missed by both.
            sending = posts.in_flight(tx, bot) if event.reply_to else set()
            sending = sending if awaited is None else sending & awaited
            post = posts.find(tx, bot, event.reply_to) if event.reply_to else None
        # An album comes as a message for each picture, and is answered once.
        if event.id in state.handled or (event.album in state.handled and not event.text):
            return ""
        role = bot.role_of(event, state)
        typed_code = not (bot.channel.identifies_users or event.is_tap or event.reply_to is None)
        blocked = typed_code and state.wrong_codes is not None and state.wrong_codes.blocks(now)
        if blocked:
            post = None  # A right code must look like a wrong one, or the guessing could go on.
        elif role is SenderRole.OWNER and post is None and sending:
            raise TooEarly(sending)
        request = BotRequest(
            bot, self._catalogue, self._database, event, post, now, partial(self._claim, now), COMMANDS
        )
        if bot.channel.identifies_users and role is not SenderRole.STRANGER:
            audience = Audience.OWNERS if role is SenderRole.OWNER else Audience.STRANGERS
            request.has_agent = bot.agents.serving(audience) is not None
        is_pairing = request.command == "start" and bool(request.words) and event.private and not event.forwarded
        refusal = None
        if not (post or bot.channel.identifies_users):
            role, refusal = SenderRole.STRANGER, _refuse_unproven(request, state, blocked=blocked)
        elif role is SenderRole.MEMBER and request.has_agent and _addresses_agent(request):
            request.for_agent = True
        elif role is not SenderRole.OWNER:
            refusal = _refuse(request, role, state)
        elif not is_pairing:
            refusal = _serve_owner(request)
        with self._database.write() as tx:
            self._require_lease(tx)
            if is_pairing:
                refusal = _pair(tx, request, role)
            if request.for_agent:
                _pass_to_agent(tx, request, role)
            if typed_code and post is None and not blocked:
                bot.change(tx, wrong_codes=after_wrong_code(state.wrong_codes, now))
            if refusal:
                _record_refusal(tx, request, role, refusal)
            if post and not bot.channel.identifies_users:
                daily_quota.count(tx, bot.channel, now)  # From the same network, an answer uses the same quota.
            # In quiet hours, the answer to what was sent long ago is late too, and so does not ring.
            late = request.delayed_since if Pacing.load(tx).quiet_at(now, owner_zone(tx)) else None
            posts.enqueue(tx, bot, request.outgoing, late or now)
            ids = (event.album, event.id) if event.album else (event.id,)
            bot.change(tx, handled=(*bot.state(tx).handled, *ids)[-REMEMBERED_IDS:])
        return request.toast

    def _claim(self, now: datetime, tx: Tx, event: Incoming) -> None:
        """Record, in an effect's own transaction, that this event has had its effect."""
        self._require_lease(tx)
        state = self._bot.state(tx)
        if event.user not in self._bot.owners(state):
            raise Conflict("This chat has been unpaired.", "Nothing was changed.")
        if event.id == state.acted:
            raise Conflict("That was carried out, just before bellpull was interrupted.", "Nothing more was done.")
        if event.is_tap:
            use_button(tx, self._bot, event, now)
        self._bot.change(tx, acted=event.id)


def _addresses_agent(request: BotRequest) -> bool:
    """False for a member's commands, taps and answers to cards, and for a group's talk among its members."""
    event, post = request.event, request.post
    if event.is_tap or request.command not in ("", ASK) or not request.words:
        return False
    if post and post.subject and not is_about_notices(post):
        return False
    return event.private or request.command == ASK or event.reply_to is not None or event.mentions_bot


def _pass_to_agent(tx: Tx, request: BotRequest, role: SenderRole) -> None:
    outcome = "ok"
    try:
        (agent_chat.from_owner if role is SenderRole.OWNER else agent_chat.from_member)(tx, request)
    except RateLimited as refusal:
        outcome = refusal.code
        if role is SenderRole.OWNER:
            request.say(f"That was not passed on. {refusal}")
    audit.record(Call(tx, request.now, request.bot.caller(role)), "chat", outcome)


def _pair(tx: Tx, request: BotRequest, role: SenderRole) -> str | None:
    """Returns the reason to record, if the code is refused."""
    bot, event = request.bot, request.event
    earlier = bot.owners(bot.state(tx))
    if not pairing.redeem(tx, bot, request.words, event, request.now):
        if role is SenderRole.OWNER:
            request.say("This chat is paired already. See /help.")
        return "the pairing code is wrong, spent or expired"
    entry = _AuditEntry(user=event.user, reason="the pairing code is right")
    audit.record(Call(tx, request.now, bot.caller(SenderRole.OWNER)), f"{bot.kind}_start", "ok", entry)
    request.outgoing.clear()
    request.say("Paired. This chat can now answer cards and give commands.", "", *help_lines(request))
    if event.user not in earlier:
        (news,) = posts.compose(bot, [f"Another chat has been paired as yours. `bellpull {bot.kind} list` shows it."])
        request.outgoing += [Reply(chat, news) for chat in sorted(earlier)]
    return None


def _refuse(request: BotRequest, role: SenderRole, state: BotState) -> str | None:
    """Returns the reason to record, or None for a group's talk among its members. A stranger is told nothing."""
    event, owners = request.event, request.bot.owners(state)
    if not (event.private or event.is_tap or event.reply_to or request.command):
        return None
    if event.forwarded:
        reason, advice = "the message is forwarded or indirect", "Only what you write here yourself counts as yours."
    elif event.user in owners:
        reason, advice = "the chat is not private", "Answer in your private chat with the bot, where /pending lists it."
    else:
        reason = "the sender is not the owner" if owners else "no owner is paired"
        advice = "Only the owner can decide or give commands."
    if role is SenderRole.MEMBER and (event.private or event.is_tap):
        request.answer(f"Nothing was done. {advice}")
    elif role is SenderRole.MEMBER and request.command in COMMANDS and not event.forwarded:
        _advise_in_group(request, is_owner=event.user in owners)
    if event.user not in owners and _refusals_today(request, role, state).count >= ANSWERED_PER_DAY:
        request.outgoing.clear()
    return reason


def _refuse_unproven(request: BotRequest, state: BotState, *, blocked: bool) -> str:
    """Returns the reason to record. The answer goes to the owner, who is the likeliest sender."""
    if blocked and state.wrong_codes:
        wait = rough_duration(state.wrong_codes.retry_at - request.now)
        reason = "too many wrong codes were typed"
        advice = f"After several wrong codes, typed answers are off for {wait}. Buttons still work."
    elif request.event.is_tap:
        reason, advice = "it refers to no message that was sent", "That button is out of date, or not bellpull's."
    else:
        reason = "it refers to no message that was sent"
        advice = "To answer a message, start with the code on its last line."
    if _refusals_today(request, SenderRole.STRANGER, state).count < ANSWERED_PER_DAY:
        request.say(f"Nothing was done. {advice}")
    return reason


def _advise_in_group(request: BotRequest, *, is_owner: bool) -> None:
    """Say how the bot can be used in a group, to someone known whose command did nothing."""
    if (command := request.command) not in ("start", "help", ASK):
        if is_owner:
            request.say(f"Your /{command} in a group did nothing. Send it here, where only you can read the answer.")
    elif not request.has_agent:
        request.say_in_group("No agent answers in groups. Commands work only in the owner's private chat.")
    elif advice := request.bot.channel.group_advice(request.now):
        request.say_in_group(advice, "Other commands work only in the owner's private chat.")
    else:
        request.say_in_group("Reply to this message to ask something.")


def _refusals_today(request: BotRequest, role: SenderRole, state: BotState) -> RefusalCount:
    counted = state.refusals.get(request.bot.caller(role).source)
    recent = counted is not None and abs(request.now - counted.since) < timedelta(days=1)
    return counted if counted and recent else RefusalCount(since=request.now, count=0)


def _record_refusal(tx: Tx, request: BotRequest, role: SenderRole, reason: str) -> None:
    bot, event, caller = request.bot, request.event, request.bot.caller(role)
    state = bot.state(tx)
    before = _refusals_today(request, role, state)
    if before.count >= REFUSALS_PER_DAY:
        return
    counted = RefusalCount(since=before.since, count=before.count + 1)
    bot.change(tx, refusals=state.refusals | {caller.source: counted})
    if counted.count == REFUSALS_PER_DAY:
        reason += "; no more from this source are recorded for up to a day"
    entry = _AuditEntry(user=event.user, reason=reason, subject=request.post.subject if request.post else None)
    audit.record(
        Call(tx, request.now, caller), f"{bot.kind}_{'tap' if event.is_tap else 'message'}", "forbidden", entry
    )


def _serve_owner(request: BotRequest) -> str | None:
    """Returns the reason to record, if it is refused before any operation is called."""
    try:
        if request.event.is_tap:
            return _serve_tap(request)
        _serve_message(request)
    except Unavailable:
        raise
    except BellpullError as refusal:
        request.answer(str(refusal))
    except Exception:
        # Left in the queue, the event would hold up all that follow it.
        failures.record(f"{request.bot.kind} update")
        log.exception("A message to %s could not be handled", request.bot.name)
        request.answer(str(unexpected()))
    return None


def _serve_tap(request: BotRequest) -> str | None:
    post = request.post
    shown, _ = request.bot.channel.arrange_buttons(post.part.buttons if post else ())
    tapped = next((each for each in shown if each.data == request.event.button), None)
    if post is None or tapped is None:
        advice = request.suggest("/pending shows what is open.")
        request.answer(f"That button is out of date, so nothing was done.{advice}{'' if post else _LATER_COPY}")
        return "the data is not one of that message's buttons"
    if tapped.action == MORE and not number_of(post.subject or "", "d"):
        show_more(request, post)
    elif post.readings:
        choose_reading(request, post, tapped.action)
    elif is_about_notices(post):
        tap_notices(request, post, tapped)
    else:
        (answer_reminder if is_reminder(post) else tap_card)(request, post, tapped.action)
    return None


def _serve_message(request: BotRequest) -> None:
    post, text, command = request.post, request.event.text, request.command
    if command in COMMANDS:
        COMMANDS[command](request, request.words)
    elif command:
        request.say(f"There is no command /{command[:32]}, so nothing was done. See /help.")
    elif post and post.readings and text:
        choose_reading(request, post, text)
    elif post and is_reminder(post) and text:
        try:
            answer_reminder(request, post, text)
        except (WhenError, TooLarge):
            if not request.has_agent:
                raise
            request.for_agent = True
    elif post and post.subject and text and not is_about_notices(post):
        reply_to_card(request, post, text)
    elif not (post and text and reply_to_notices(request, post, text)):
        _serve_chat(request)


def _serve_chat(request: BotRequest) -> None:
    """A message that is no command, and answers nothing."""
    text = request.event.text
    if request.has_agent and text:
        request.for_agent = True
    elif request.has_agent:
        request.say("I read only text and captions, so nothing was done with that attachment.")
    elif request.event.reply_to and (text or not request.bot.channel.identifies_users):
        advice = request.suggest("See /pending or /help.") + ("" if request.post else _LATER_COPY)
        request.say(f"Nobody would read a reply to that message, so nothing was done.{advice}")
    else:
        request.say("No agent is configured, so I read only commands, and replies to what I send. See /help.")
