"""Sets a reminder from a sentence, and asks which reading is meant when it has more than one."""

from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from bellpull.bot.posts import Edit, Post, Quoted, compose
from bellpull.bot.request import BotRequest
from bellpull.core.interfaces.channel import Button
from bellpull.core.shorthand import split_until_done
from bellpull.core.text.display import cut
from bellpull.when import TwoReadings, split_sentence

_SUBJECT = "reading"


def remind(request: BotRequest, words: str) -> None:
    if not words:
        request.say("Say what and when, as in /remind call the bank tomorrow at 5")
        return
    request.require_fresh()
    settings = request.read("notification_settings")
    now = datetime.fromisoformat(settings["now"]).astimezone(ZoneInfo(settings["timezone"]))
    words, repeat = split_until_done(words)
    try:
        text, phrase = split_sentence(words, now, date_order=settings["date_order"], language=settings["language"])
    except TwoReadings as error:
        _ask(request, error, repeat)
    else:
        _set(request, text, phrase, repeat)


def choose_reading(request: BotRequest, post: Post, words: str) -> None:
    """`words` are the number that was tapped or typed."""
    numbered = {str(number): reading for number, reading in enumerate(post.readings, 1)}
    if words not in numbered:
        request.answer(f"Nothing was set. Answer {' or '.join(numbered)}.")
        return
    # The key lets one question set one reminder, however often it is answered.
    request.toast = _set(request, *numbered[words], key=f"{_SUBJECT} {post.asked_at}")
    if request.event.reply_to:
        request.outgoing.append(Edit(request.event.reply_to, post.part, request.toast))


def _ask(request: BotRequest, error: TwoReadings, repeat: str | None) -> None:
    lines, buttons = ["Which do you mean? Nothing is set until you tap its number, or reply with it."], []
    for number, reading in enumerate(error.readings, 1):
        lines += [f"{number}. {reading.description}", Quoted(cut(reading.text, 200))]
        buttons.append(Button(str(number), _SUBJECT, str(number)))
    # A description, unlike "tomorrow", still means the same when the answer comes.
    readings = tuple((reading.text, reading.description, repeat) for reading in error.readings)
    posts = compose(request.bot, lines, tuple(buttons))
    request.show([replace(post, subject=_SUBJECT, asked_at=request.now, readings=readings) for post in posts])


def _set(request: BotRequest, text: str, phrase: str, repeat: str | None, key: str | None = None) -> str:
    reminder = request.act("schedule_reminder", text=text, when=phrase, repeat_until_done=repeat, key=key)
    request.say(f"{reminder['id']}: {reminder['sentence']}", Quoted(reminder["text"]))
    return f"Set as {reminder['id']}."
