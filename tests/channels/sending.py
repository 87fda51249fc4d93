"""Sending a whole message, as the outbox would."""

from datetime import UTC, datetime

from bellpull.core.interfaces.channel import SENT, Message

NOW = datetime(2027, 1, 13, 12, 0, tzinfo=UTC)


def message(text="Build is green", title=None, **fields):
    return Message(id="msg_1", title=title, text=text, **fields)


def attempt(channel, note=None, *, repeat=False, now=NOW):
    """The result of sending a message that is one part."""
    (part,) = channel.parts(note or message())
    return channel.send(part, repeat=repeat, now=now)


def deliver(channel, note, *, repeat=False):
    """Send every part, each of which must be taken, and return how many there were."""
    results = [channel.send(part, repeat=repeat, now=NOW) for part in channel.parts(note)]
    assert results, results
    assert set(results) == {SENT}, results
    return len(results)


def squeezed(text):
    """Without white space, which services trim from the ends of each part."""
    return "".join(text.split())
