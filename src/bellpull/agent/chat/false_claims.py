"""Compares a reply with what its turn stored.

The receipts are the guarantee, since no list of words can catch every claim. Where a change was asked for or mentioned
and the receipts may fall short, or the language is unknown, a line closes the list. That line states only what the
records show, so it is true whatever the reply meant. A reply that plainly claims more is also withheld.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import IntEnum, auto

from bellpull.agent.chat import claim_words as words
from bellpull.agent.turns.models import APPLIED, RESCHEDULED, TurnEffect

# The `operation` of the line that stands in place of a withheld reply.
FALSE_CLAIM = "false_claim"
# The operations by which an agent changes something.
WRITING = frozenset(
    """
    notify_user voice_note ask_user request_action withdraw_decision acknowledge notification_settings season set_rule
    schedule_reminder snooze_reminder cancel_reminder schedule_job manage_trigger add_checklist_item
    remove_checklist_item remember forget rest_days check_in
    """.split()  # noqa: SIM905 - as a list it would take a line for each
)

_NAMES = "|".join(sorted(WRITING))
_PRINTED_CALL = re.compile(
    rf"""(?:(?:name|tool|function|action)["']?\s*[:=]\s*["']?|bellpull call |<)({_NAMES})\b"""
    rf"""|\b({_NAMES})(?:\(\s*[\w{{"']|[\s"':]*\{{)"""
    r"|<tool_call>\W*name\W*(\w+)"
)
_CLAUSE_END = re.compile(r"(?<=[.!?;])\s+|(?<=[。！？；])|\n|\s[—–-]\s|—|,? but ")
_QUESTION_END = re.compile(r"[^,，]*[?？吗]")
_SAID_TIME = re.compile(
    r"\b(?:at|to|for|until|till) (\d\d?)(?::(\d\d))?(?:\s?([ap])\.?m\b|(?(2)\b|(?=\W*$| to\w+| on | instead)))"
)
_SAID_LENGTH = re.compile(r"\b(?:for|in) (?:the next )?(\d{1,3}|an?|one|two|three) (minute|hour|day|week)s?\b(?! be)")
_STORED_TIME = re.compile(r"\b(\d\d):(\d\d)\b")
_NUMBERS = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_STORED_DAY = re.compile(rf"\b({'|'.join(day[:3] for day in _WEEKDAYS)})(?:\w*day)?\b")
_NAMED = re.compile(r"\b([rjm]\d+)\b|\b(?:the|your) (?!new|next|first|second|last|other|old|daily)([a-z]+) reminder\b")
_SEVERAL = re.compile(r"\bboth\b|\b(?:two|three|[2-9]) (?:reminders|jobs|rules)\b")
# A length of time is counted from the call, which came at most this many minutes before the reply.
_SLACK_MINUTES = 10


class ClaimFinding(IntEnum):
    NONE = auto()
    # The reply may leave the owner thinking that more was stored.
    DOUBTFUL = auto()
    FALSE = auto()


@dataclass(frozen=True)
class ReplyFacts:
    """What is known of the turn that gave a reply."""

    # In the owner's zone.
    now: datetime
    # The owner's message, if the turn answers one.
    asked: str = ""
    effects: Sequence[TurnEffect] = ()
    # Those of the conversation's earlier turns.
    earlier: Sequence[TurnEffect] = ()
    # Whether the agent read any records, which it may be reporting.
    has_read: bool = False
    # Such an agent can also change things outside bellpull.
    has_shell: bool = False
    # It follows the owner's answer to a card, and may tell of that answer and of what bellpull then did.
    is_follow_up: bool = False


def judge(reply: str, facts: ReplyFacts) -> ClaimFinding:
    asked = _plain(facts.asked)
    if facts.is_follow_up:
        reply = words.DECIDED.sub("…", reply)
    is_question = bool(words.QUESTION.search(asked)) and not _asks_for_more(asked)
    if not is_question and _prints_a_call(reply, facts.effects):
        return ClaimFinding.FALSE
    if facts.effects or (words.REQUEST.search(asked) and not is_question):
        finding = _after_a_request(reply, asked, facts)
    else:
        finding = _in_conversation(reply, asked, facts, is_question=is_question)
    return finding if _is_known_language(reply, asked) else max(finding, ClaimFinding.DOUBTFUL)


def _after_a_request(reply: str, asked: str, facts: ReplyFacts) -> ClaimFinding:
    """A change was asked for or tried, so whatever the reply says is so must be in this turn's receipts."""
    receipts = _receipts(facts.effects)
    is_order = words.ORDER.search(asked)
    # A message such as "my reminders" only looks like a request, and the agent may have looked up the answer.
    looked_up = facts.has_read and not (is_order or facts.effects)
    claims = _own_claims(reply) if looked_up else _claims(reply, states_too=True)
    unfounded = [each for each in claims if not _is_borne_out(each, receipts, asked, facts.now)]
    if unfounded:
        return _about_bellpull(unfounded, asked, facts)
    if receipts:
        return ClaimFinding.NONE if _all_found(words.SUBJECTS, asked, receipts) else ClaimFinding.DOUBTFUL
    if not facts.effects:
        # To an order, any reply that neither asks back nor declines means yes.
        agrees = is_order and not (facts.has_read or facts.has_shell or words.DECLINE.search(_plain(reply)))
        return ClaimFinding.FALSE if agrees else ClaimFinding.DOUBTFUL
    # Every call was refused, as their lines say. A reply that cannot be read is shown only if it asks something.
    is_safe = _is_known_language(reply, asked) or "?" in reply or "？" in reply
    return ClaimFinding.NONE if is_safe else ClaimFinding.FALSE


def _in_conversation(reply: str, asked: str, facts: ReplyFacts, *, is_question: bool) -> ClaimFinding:
    """Nothing was asked for or tried, so the reply may be telling of what was done before."""
    claims = _own_claims(reply) if facts.has_read else _claims(reply, states_too=False)
    earlier = _receipts(facts.earlier)
    if is_question:
        claims = [each for each in claims if not words.SENT.search(each)]
    unfounded = [each for each in claims if not _is_borne_out(each, earlier, asked, None)]
    is_report = is_question and (facts.has_read or not words.OWN_THINGS.search(" ".join([asked, *unfounded])))
    if unfounded and not is_report:
        return _about_bellpull(unfounded, asked, facts)
    may_be_news = not is_question or (not facts.has_read and words.REQUEST.search(asked))
    # A tick looks like a receipt to the owner. In a follow-up it may stand for their own answer.
    ticked = not facts.is_follow_up and (APPLIED in reply or words.TICK.search(reply))
    looks_like_news = ticked or _claims(reply, states_too=True)
    doubtful = claims or (may_be_news and looks_like_news) or _prints_a_call(reply, ())
    return ClaimFinding.DOUBTFUL if doubtful else ClaimFinding.NONE


def _about_bellpull(unfounded: Sequence[str], asked: str, facts: ReplyFacts) -> ClaimFinding:
    """Only a claim about bellpull is withheld. One that may be about something else is shown, with what is stored."""
    said = " ".join([asked, *unfounded])
    if facts.has_shell:
        is_ours = bool(words.SURELY_OWN.search(said))
    elif facts.effects or words.OWN_THINGS.search(said):
        is_ours = True
    else:
        # "It is set in 1920" claims a change only if one was named.
        is_change = words.CHANGE.search(asked) or any(map(words.CLAIM.search, unfounded))
        is_ours = bool(is_change) and not words.ABOUT_A_TEXT.search(asked)
    return ClaimFinding.FALSE if is_ours else ClaimFinding.DOUBTFUL


def _prints_a_call(reply: str, effects: Sequence[TurnEffect]) -> bool:
    """Whether it holds, as text, a call that was not made."""
    made = {"manage_trigger" if each.operation == RESCHEDULED else each.operation for each in effects if each.applied}
    return any("".join(name) not in made for name in _PRINTED_CALL.findall(reply))


def what_is_stored(reply: str, effects: Sequence[TurnEffect]) -> str:
    """The sentence that closes the list of a turn's receipts."""
    if any(effect.applied for effect in effects):
        return "Nothing else was changed in bellpull."
    if any(map(words.PROMISE.search, _claims(reply, states_too=False))):
        return "No reminder was set by this reply."
    return "Nothing was changed in bellpull by this reply."


def without_claims(text: str) -> str:
    """For a turn that can change nothing: its text, less any sentence in which it says that it changed bellpull."""
    sentences = re.split(r"(?<=[.!?]\s)|(?<=[。！？\n])", text)
    return "".join(each for each in sentences if not _claims_own_change(each)).strip()


def _is_known_language(reply: str, asked: str) -> bool:
    """A reply of a few words is taken to be in the language of the message that it answers."""
    plain = _plain(reply)
    is_short = plain.isascii() and len(re.findall(r"[a-z]+", plain)) < 4
    return bool(words.KNOWN_LANGUAGE.search(plain) or (is_short and words.KNOWN_LANGUAGE.search(asked or "hi")))


def _claims_own_change(sentence: str) -> bool:
    claims = _claims(sentence, states_too=False)
    return any(words.OWN_THINGS.search(each) and re.search(r"\b(?:i|ich|he|je?)\b|我", each) for each in claims)


def _plain(text: str) -> str:
    return re.sub(r"[*`]|\b_|_\b", "", text.lower().replace("’", "'"))


def _asks_for_more(asked: str) -> bool:
    """Whether a question goes on to a request, as in "what is due? and mute ci"."""
    _, *rest = re.split(r"[?.!;\n？。]| and | then ", asked)
    return any(words.REQUEST.search(part) and not words.QUESTION.search(part) for part in rest)


def _receipts(effects: Sequence[TurnEffect]) -> list[str]:
    return [f"{effect.operation} {effect.sentence.lower()}" for effect in effects if effect.applied]


def _claims(reply: str, *, states_too: bool) -> list[str]:
    """The clauses that say that something was changed. What is quoted is not the agent's own claim."""
    plain = re.sub(r'"[^"\n]*"|“[^“”\n]*”', "it", _plain(reply))
    patterns = (words.CLAIM, words.STATE) if states_too else (words.CLAIM,)
    clauses = (clause[:500] for clause in _CLAUSE_END.split(plain))
    return [clause for clause in clauses if any(_asserts(pattern, clause) for pattern in patterns)]


def _own_claims(reply: str) -> list[str]:
    """Less those that may only report a reminder which the agent found."""
    return [each for each in _claims(reply, states_too=False) if words.CLAIM.search(words.IS_SET.sub("…", each))]


def _asserts(pattern: re.Pattern[str], clause: str) -> bool:
    found = pattern.search(clause)
    if found is None or words.HEDGE.search(clause) or _QUESTION_END.match(clause, found.end()):
        return False
    return not words.DENIAL.search(clause[: found.end()])


def _is_borne_out(clause: str, receipts: Sequence[str], asked: str, now: datetime | None) -> bool:
    """Whether the receipts hold each kind of change, subject, name and time that a claim mentions."""
    stored, claim = " ".join(receipts), _without_content(clause)
    names = [first or second for first, second in _NAMED.findall(claim)]
    if "schedule_reminder" in stored:  # The agent may have its own word for a new one, as in "your weekly reminder".
        names = [name for name in names if name in asked or not name.isalpha()]
    return (
        len(receipts) >= (2 if _SEVERAL.search(claim) and "acknowledge" not in stored else 1)
        and _all_found([*words.ACTIONS, *words.SUBJECTS], claim, receipts)
        and all(name in stored for name in names)
        # The time may also come last, as in "I'll remind you to call at 5".
        and _times_agree(claim if words.NAMES_A_TIME.search(claim) else clause, stored, now)
    )


def _without_content(clause: str) -> str:
    found = words.BEFORE_CONTENT.search(clause)
    content = found and words.CONTENT.search(clause, found.end())
    return clause[: content.start()] + clause[content.end() :] if content else clause


def _all_found(wordings: Sequence[words.Wording], text: str, receipts: Sequence[str]) -> bool:
    return all(any(map(each.receipt.search, receipts)) for each in wordings if each.said.search(text))


def _times_agree(claim: str, stored: str, now: datetime | None) -> bool:
    times = {int(hour) * 60 + int(minute) for hour, minute in _STORED_TIME.findall(stored)}
    if not times:
        return True
    # Each entry holds the minutes of the day that one mention may mean.
    said: list[set[int]] = []
    for hour, minute, half in _SAID_TIME.findall(claim):
        morning = int(hour) % 12 * 60 + int(minute or 0)
        said.append({"a": {morning}, "p": {morning + 720}}.get(half, {morning, morning + 720}))
    for count, unit in _SAID_LENGTH.findall(claim) if now else ():
        assert now is not None
        end = now + timedelta(**{f"{unit}s": _NUMBERS.get(count) or int(count)})
        said.append({(end.hour * 60 + end.minute - back) % 1440 for back in range(-1, _SLACK_MINUTES)})
    days = set(_STORED_DAY.findall(stored.replace("every weekday", " ".join(_WEEKDAYS[:5]))))
    said_days = {day[:3] for day in _WEEKDAYS if day in claim}
    if now and re.search(r"(?<!after )tomorrow", claim) and words.PROMISE.search(claim):
        # Before five in the morning, people also call the coming day tomorrow.
        said_days |= {_WEEKDAYS[(now + timedelta(hours=ahead)).weekday()][:3] for ahead in (19, 24)}
    return all(times & meant for meant in said) and (not days or not said_days or bool(days & said_days))
