"""Deals with one update: who it is from, whether it is refused, and where it goes if not."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta

from bellpull.agent.turns.kinds import Audience
from bellpull.bot import agent_chat, posts
from bellpull.bot.bots import Bot, Pairing, RefusalCount
from bellpull.bot.card_replies import reply_to_card, tap_card
from bellpull.bot.commands import COMMANDS, HELP
from bellpull.bot.pairing import redeem
from bellpull.bot.posts import Post, Reply
from bellpull.bot.reminder_replies import answer_ring, is_ring
from bellpull.bot.request import BotRequest
from bellpull.channels.telegram.entities import callback_data, split_plain
from bellpull.channels.telegram.updates import ASK, Incoming, SenderRole
from bellpull.core import failures
from bellpull.core.db.database import Database, Tx
from bellpull.core.errors import BellpullError, Conflict, RateLimited, TooLarge, Unavailable, unexpected
from bellpull.core.operations import Call, audit
from bellpull.core.operations.catalogue import Catalogue
from bellpull.core.operations.fields import Arguments
from bellpull.when import WhenError

log = logging.getLogger(__name__)

# More than one poll can bring, since Telegram repeats only what the last poll left unconfirmed.
REMEMBERED = 60
# For each standing, so that a stranger can neither fill the disk nor crowd out the others.
REFUSALS_PER_DAY = 100
# Replies share one queue and one rate limit, which a member must not be able to fill.
ANSWERED_PER_DAY = 10
DAY = timedelta(days=1)


class TooEarly(Exception):
    """The update is about a message whose sending may be just about to be recorded."""


class _Entry(Arguments):
    """What the audit trail, which only the owner reads, keeps of an update."""

    user: int
    reason: str
    subject: str | None = None


class IncomingHandler:
    def __init__(self, bot: Bot, catalogue: Catalogue, database: Database, fence: Callable[[Tx], None]) -> None:
        """`fence` raises `Unavailable` unless this process still has the bot's lease."""
        self._bot = bot
        self._catalogue = catalogue
        self._database = database
        self._fence = fence

    def receive(self, heard: Incoming, now: datetime, *, patient: bool) -> str:
        """Carry out an update, queue its replies and mark it as handled. Returns what answers a tap."""
        bot = self._bot
        with self._database.read() as tx:
            state = bot.state(tx)
            # Asked before the trace, or a send that is recorded between the two would be missed by both.
            unsettled = patient and heard.about is not None and posts.in_flight(tx, bot)
            post = posts.trace(tx, bot, heard.about) if heard.about else None
        # An album comes as a message for each picture, and is answered once.
        if heard.mark in state.handled or (heard.album in state.handled and not heard.text):
            return ""
        standing = heard.standing(bot.owners(state), bot.members)
        if not heard.private and heard.addressee and not bot.may_be_named(heard.addressee, now):
            return ""
        if standing is SenderRole.OWNER and post is None and unsettled:
            raise TooEarly
        visit = BotRequest(self._catalogue, self._database, heard, now, lambda call: self._claim(call.tx, heard), post)
        visit.conversation = agent_chat.conversation_of(bot, heard)
        audience = Audience.OWNERS if standing is SenderRole.OWNER else Audience.STRANGERS
        visit.has_agent = standing is not SenderRole.STRANGER and bot.agents.serving(audience) is not None
        name, code = heard.command
        pairing = name == "start" and bool(code) and heard.private and not heard.second_hand
        refusal = None
        if standing is SenderRole.MEMBER and visit.has_agent and self._addresses_agent(visit):
            visit.for_agent = True
        elif standing is not SenderRole.OWNER:
            refusal = _turn_away(visit, standing, bot.owners(state))
            if standing is SenderRole.MEMBER and name in COMMANDS and not (heard.private or heard.second_hand):
                self._advise_in_group(visit, name, owner=heard.user in bot.owners(state))
            tally = state.refusals.get(standing.value)
            spent = tally and tally.count >= ANSWERED_PER_DAY and abs(now - tally.since) < DAY
            if spent and heard.user not in bot.owners(state):
                visit.errands.clear()
        elif not pairing:
            refusal = _serve(visit)
        with self._database.write() as tx:
            self._fence(tx)
            if pairing:
                refusal = self._pair(tx, visit, standing, code)
            if visit.for_agent:
                self._hand_over(tx, visit, standing)
            if refusal:
                self._record(tx, visit, standing, refusal)
            posts.enqueue(tx, bot, visit.errands, now)
            marks = (heard.album, heard.mark) if heard.album else (heard.mark,)
            bot.change(tx, handled=(*bot.state(tx).handled, *marks)[-REMEMBERED:])
        return visit.toast

    def _addresses_agent(self, visit: BotRequest) -> bool:
        """A member's commands, taps and answers to cards are refused instead, and a group's own talk is left alone."""
        heard = visit.heard
        name, words = heard.command
        if heard.tap or name not in ("", ASK) or not words or (visit.post and visit.post.subject):
            return False
        return heard.private or name == ASK or heard.about is not None or self._bot.is_mentioned(words, visit.now)

    def _advise_in_group(self, visit: BotRequest, command: str, *, owner: bool) -> None:
        """Say how the bot can be used there, to someone known whose command did nothing."""
        if command not in ("start", "help", ASK):
            if owner:
                visit.say(f"Your /{command} in a group did nothing. Send it here, where only you can read the answer.")
        elif not visit.has_agent:
            visit.say_in_group("No agent answers in groups. Commands work only in the owner's private chat.")
        elif profile := self._bot.profile(visit.now):
            visit.say_in_group(profile.group_advice, "Other commands work only in the owner's private chat.")
        else:
            visit.say_in_group("Reply to this message to ask something.")

    def _hand_over(self, tx: Tx, visit: BotRequest, standing: SenderRole) -> None:
        try:
            (agent_chat.from_owner if standing is SenderRole.OWNER else agent_chat.from_member)(tx, self._bot, visit)
        except RateLimited as refusal:
            if standing is SenderRole.OWNER:
                visit.say(f"That was not passed on. {refusal}")
            audit.record(Call(tx, visit.now, standing.caller), "chat", refusal.code)
        else:
            audit.record(Call(tx, visit.now, standing.caller), "chat", "ok")

    def _claim(self, tx: Tx, heard: Incoming) -> None:
        self._fence(tx)
        state = self._bot.state(tx)
        if heard.user not in self._bot.owners(state):
            raise Conflict("This chat has been unpaired.", "Nothing was changed.")
        if heard.mark == state.acted:
            raise Conflict("That was carried out, just before bellpull was interrupted.", "/status shows the result.")
        self._bot.change(tx, acted=heard.mark)

    def _pair(self, tx: Tx, visit: BotRequest, standing: SenderRole, code: str) -> str | None:
        heard, earlier = visit.heard, self._bot.owners(self._bot.state(tx))
        if not redeem(tx, self._bot, code, Pairing(chat=heard.user, name=heard.name, at=visit.now)):
            if standing is SenderRole.OWNER:
                visit.say("This chat is paired already. See /help.")
            return "the pairing code is wrong, spent or expired"
        entry = _Entry(user=heard.user, reason="the pairing code is right")
        audit.record(Call(tx, visit.now, SenderRole.OWNER.caller), "telegram_start", "ok", entry)
        visit.errands.clear()
        visit.say("Paired. This chat can now answer cards and give commands.", "", *HELP)
        if heard.user not in earlier:
            (news,) = split_plain(["Another chat has been paired as yours. `bellpull telegram list` shows it."])
            visit.errands += [Reply(chat, Post(news)) for chat in sorted(earlier)]
        return None

    def _record(self, tx: Tx, visit: BotRequest, standing: SenderRole, reason: str) -> None:
        tallies, now = self._bot.state(tx).refusals, visit.now
        tally = tallies.get(standing.value)
        if tally is None or abs(now - tally.since) >= DAY:
            tally = RefusalCount(since=now, count=0)
        if tally.count >= REFUSALS_PER_DAY:
            return
        self._bot.change(
            tx, refusals=tallies | {standing.value: RefusalCount(since=tally.since, count=tally.count + 1)}
        )
        if tally.count + 1 == REFUSALS_PER_DAY:
            reason += "; no more from this source are recorded for up to a day"
        entry = _Entry(user=visit.heard.user, reason=reason, subject=visit.post.subject if visit.post else None)
        name = "telegram_tap" if visit.heard.tap else "telegram_message"
        audit.record(Call(tx, now, standing.caller), name, "forbidden", entry)


def _turn_away(visit: BotRequest, standing: SenderRole, owners: set[int]) -> str | None:
    """Returns the reason to record. A stranger is told nothing, and a group's own talk is not for the bot at all."""
    heard = visit.heard
    if not (heard.private or heard.tap or heard.about or heard.command[0]):
        return None
    if heard.second_hand:
        reason, advice = "the message is forwarded or indirect", "Only what you write here yourself counts as yours."
    elif heard.user in owners:
        reason, advice = "the chat is not private", "Answer in your private chat with the bot, where /pending lists it."
    else:
        reason = "the sender is not the owner" if owners else "no owner is paired"
        advice = "Only the owner can decide or give commands."
    if standing is SenderRole.MEMBER and (heard.private or heard.tap):
        visit.tell(f"Nothing was done. {advice}")
    return reason


def _serve(visit: BotRequest) -> str | None:
    """Returns the reason to record, if it is refused before any operation is called."""
    try:
        if visit.heard.tap:
            return _tap(visit)
        _read(visit)
    except Unavailable:
        raise
    except BellpullError as refusal:
        visit.tell(str(refusal))
    except Exception:
        # Left in the queue, the update would hold up all that follow it.
        failures.note("telegram update")
        log.exception("A Telegram update could not be dealt with")
        visit.tell(str(unexpected()))
    return None


def _tap(visit: BotRequest) -> str | None:
    post = visit.post
    offered = {callback_data(button): button.action for button in post.part.buttons} if post else {}
    if post is None or visit.heard.text not in offered:
        visit.tell("That button is out of date, so nothing was done. /pending shows what is open.")
        return "the data is not one of that message's buttons"
    (answer_ring if is_ring(post) else tap_card)(visit, post, offered[visit.heard.text])
    return None


def _read(visit: BotRequest) -> None:
    post, text, (name, words) = visit.post, visit.heard.text, visit.heard.command
    if name in COMMANDS:
        COMMANDS[name](visit, words)
    elif name:
        visit.say(f"There is no command /{name[:32]}, so nothing was done. See /help.")
    elif post and is_ring(post) and text:
        try:
            answer_ring(visit, post, text)
        except (WhenError, TooLarge):
            if not visit.has_agent:
                raise
            visit.for_agent = True
    elif post and post.subject and text:
        reply_to_card(visit, post, text)
    elif visit.has_agent and text:
        visit.for_agent = True
    elif visit.has_agent:
        visit.say("I read only text and captions, so nothing was done with that attachment.")
    elif visit.heard.about and text:
        visit.say("That message is not a single card or reminder, so nothing was done. See /pending or /help.")
    else:
        visit.say("No agent is configured, so I read only commands, and replies to cards and reminders. See /help.")
