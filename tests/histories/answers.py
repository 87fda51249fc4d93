"""What people do in the chats: the owner's taps, replies and commands, and other people's attempts at them."""

from tests.histories.calls import arguments_for
from tests.histories.outside import MEMBER, OWNER, STRANGER, TABLET, Said

COMMANDS = [
    *("/pending", "/pending", "/status", "/why", "/done all", "/sessions", "/mute ci 1d", "/mute ci off"),
    *("/snooze 2h", "/snooze off", "/season enter", "/season leave"),
]


def _say(history, service, to=None, *, user=OWNER, choice=None, **fields):
    event = service.push(user, reply_to=to and to.shown.receipt, sent_at=history.now, **fields)
    service.said[event.id] = said = Said(service, event, to, len(history.received), choice)
    what = f"taps {event.button}" if event.is_tap else f"writes {event.text!r}"
    history.note(f"{user} {what} in {service.name}{f' on {event.reply_to}' if to else ''} ({event.id})")
    history.counts["tap" if event.is_tap else "typed message"] += 1
    history.stage.wake(f"receiver {service.name}")
    return said


def _cards(history):
    """Each as it arrived, so one that has lost its buttons since is tapped late."""
    return [each for each in history.received if each.shown and each.subject in history.model.decisions]


def _pick(history, messages):
    live = [each for each in messages if each.shown.labels]
    return history.chance.choice((live if live and history.chance.random() < 0.75 else messages)[-4:])


def _answer(history, card, **who):
    chance, decision = history.chance, history.model.decisions[card.subject]
    buttons = card.part.buttons
    button = chance.choice([buttons[0], *buttons])
    choice = button.label if button.action.isdigit() else {"confirm": "approve"}.get(button.action, button.action)
    if chance.random() < 0.7:
        return _say(history, card.service, card, choice=choice, button=button.data, **who)
    if decision.kind == "question" and chance.random() < 0.5:
        choice = history.mark("answer")
    return _say(history, card.service, card, choice=choice, text=choice.replace("_", " for "), **who)


def answer_card(history):
    if cards := _cards(history):
        said = _answer(history, _pick(history, cards))
        if said.event.is_tap and history.chance.random() < 0.15:
            history.counts["repeated tap"] += 1
            _say(history, said.service, said.to, choice=said.choice, button=said.event.button)


def race(history):
    """Answers to one card on every channel and over HTTP, before the gateway has read any of them."""
    for service in history.chats:
        if service.name != "topic" and history.chance.random() < 0.5:
            _say(history, service, text="/pending")
    history.wait()
    if not (cards := _cards(history)):
        return
    subject = _pick(history, cards).subject
    copies = {each.service: each for each in cards if each.subject == subject}
    history.counts[f"race with {len(copies)} chat{'s' * (len(copies) > 1)}"] += 1
    for card in copies.values():
        _answer(history, card)
    if history.chance.random() < 0.4:
        history.call("laptop", "decide", id=subject, choice=history.chance.choice(["approve", "reject"]))


def intrude(history):
    """Someone who is not the owner answers, or the owner does so in a group or through a forward."""
    chance = history.chance
    if not (cards := _cards(history)):
        return
    card = _pick(history, cards)
    history.counts["answer by another"] += 1
    if card.service.name == "topic":
        # Whoever can write to the topic has the button's data, but not the message's receipt.
        _say(history, card.service, button=card.part.buttons[0].data)
    else:
        others = [{"user": each} for each in (STRANGER, MEMBER, TABLET)]
        _answer(history, card, **chance.choice([*others, {"forwarded": True}, {"private": False}]))


def answer_notice(history):
    """Done, mute, a snooze or a reply, on a message that is no card."""
    messages = [
        each for each in history.received if each.shown and each.subject not in (None, *history.model.decisions)
    ]
    if not messages:
        return
    message = _pick(history, messages)
    if history.chance.random() < 0.6:
        _say(history, message.service, message, button=history.chance.choice(message.part.buttons).data)
    else:
        _say(history, message.service, message, text=history.mark("answer"))


def _known_chat(history):
    return history.chance.choice([each for each in history.chats if each.name != "topic"])


def command(history):
    remind = f"/remind in 45 minutes {history.mark('ring')}"
    user = history.chance.choice([OWNER] * 6 + [TABLET, MEMBER, STRANGER])
    _say(history, _known_chat(history), user=user, text=history.chance.choice([*COMMANDS, remind, remind]))


def chat(history):
    user = history.chance.choice([OWNER, OWNER, OWNER, MEMBER, STRANGER])
    _say(history, _known_chat(history), user=user, text=history.mark(f"{user}chat"))


def pair(history):
    offer = history.call("laptop", "pair_chat", **arguments_for(history, "pair_chat", "laptop"))
    if offer:
        _say(history, history.services["phone"], user=TABLET, text=offer["message"])
