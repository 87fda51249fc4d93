"""What holds for every button: it works once, and those that did not fit are sent on request."""

from dataclasses import replace
from datetime import datetime

from sqlalchemy import insert, select

from bellpull.bot.bots import Bot
from bellpull.bot.posts import Post, Quoted, compose
from bellpull.bot.request import BotRequest
from bellpull.bot.tables import used_buttons
from bellpull.core.db.database import Tx
from bellpull.core.errors import Conflict
from bellpull.core.interfaces.interactive_channel import Incoming


def use_button(tx: Tx, bot: Bot, event: Incoming, now: datetime) -> None:
    """Record a tap in the transaction of its effect. Raises `Conflict` if that button has had its effect."""
    this = {"bot": bot.id, "receipt": event.reply_to, "button": event.button}
    if tx.execute(select(used_buttons.c.seq).filter_by(**this)).first():
        raise Conflict("That button has been used already.", "Nothing more was done.")
    tx.execute(insert(used_buttons), this | {"created_at": now})


def show_more(request: BotRequest, post: Post) -> None:
    """Send the buttons that did not fit, in as many messages as they need. Only the first of those rings."""
    channel = request.bot.channel
    _, rest = channel.arrange_buttons(post.part.buttons)
    size = channel.most_buttons or len(rest)
    for start in range(0, len(rest), size):
        buttons = tuple(rest[start : start + size])
        # An app may cut a label, so each is listed too, under the number that a typed answer would use.
        listed = (f"{each.action}. {each.label}" if each.action.isdigit() else each.label for each in buttons)
        written = compose(request.bot, [f"More choices for {post.subject}:", *map(Quoted, listed)], buttons)
        request.show([replace(post, part=replace(each.part, silent=each.part.silent or start > 0)) for each in written])
