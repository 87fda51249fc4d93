"""The moves of a history, and how a seed chooses among them."""

from contextlib import suppress
from datetime import timedelta
from functools import partial

from bellpull.core.callers import LOCAL_OWNER, Caller
from bellpull.core.errors import BellpullError
from bellpull.server.operations import OPERATIONS
from tests.histories import answers
from tests.histories.calls import ALWAYS_REFUSED, CALLS, ZONES, arguments_for
from tests.histories.history import SLOWEST_RECOVERY, TOKENS, WITHOUT_TOKEN
from tests.histories.model import HOUR, MINUTE
from tests.histories.outside import MISHAPS, WRITE_MISHAPS

ACTORS = [*TOKENS, *WITHOUT_TOKEN]
_WORKERS = ["ci", "ci", "coder", "scout"]


def _usual_callers(op):
    """Any who may, but mostly those with the least role that may."""
    allowed = [name for name, role in TOKENS.items() if Caller(role, name, "http").may(op.name, op.role)]
    usual = {"member": _WORKERS, "worker": _WORKERS, "owner": []}.get(op.role, ["aide"])
    return ["coder"] * 8 + allowed[:3] if op.for_hooks else [*usual * 3, *allowed, *WITHOUT_TOKEN]


USUAL_CALLERS = {op.name: _usual_callers(op) for op in OPERATIONS}


def call(operation, history):
    chance = history.chance
    actor = chance.choice(ACTORS if chance.random() < 0.07 else USUAL_CALLERS[operation])
    arguments = arguments_for(history, operation, actor)
    history.call(actor, operation, **arguments)
    # A caller that got no answer calls again.
    if chance.random() < (0.4 if "key" in arguments else 0.1 * (operation == "notify_user")):
        history.call(actor, operation, **arguments)


def wait(history):
    seconds = history.chance.choice([2, 30, 30, 200, 200, 900, 4000, 4000, 40_000]) * history.chance.random()
    history.wait(timedelta(seconds=round(seconds, 1)))


def wait_days(history):
    history.wait(timedelta(hours=history.chance.choice([14, 14, 26, 26, 50, 175])))


def flood(history):
    """One source repeats itself, and then another has something to say."""
    chance = history.chance
    operation = chance.choice(["notify_user", "notify_user", "ask_user", "ask_user", "schedule_reminder"])
    loud, quiet = ("aide", None) if operation == "schedule_reminder" else chance.sample(["ci", "coder", "scout"], 2)
    priority, spread = chance.choice(["low", "normal", "urgent"]), chance.random() < 0.6
    fixed = {"notify_user": {"priority": priority}, "schedule_reminder": {"when": "in 1 minutes"}}.get(operation, {})
    history.note(f"{loud} floods", f"flood of {operation}")
    for source in filter(None, [loud] * chance.randint(8, 18) + [quiet]):
        arguments = arguments_for(history, operation, source) | fixed
        history.call(source, operation, **{name: each for name, each in arguments.items() if name != "topic"})
        if spread:
            history.wait(timedelta(seconds=3))


def burst(history):
    """Many of the owner's reminders come due in one second, and something befalls them as they leave."""
    chance = history.chance
    history.note("a burst of reminders", "burst of reminders")
    for _ in range(chance.choice([3, 4, 5, 5, 6, 8, 8, 12, 12, 40])):
        history.call(LOCAL_OWNER, "schedule_reminder", text=history.mark("ring"), when="in 1 minutes")
    history.wait(MINUTE - timedelta(seconds=1))
    first = next(iter(history.services.values()))
    first.mishaps += chance.choices([None, "call meanwhile"], k=chance.randint(2, 6))
    first.mishaps += chance.choices(list(MISHAPS), k=chance.choice([0, 1, 2]))
    if chance.random() < 0.4:
        crash_soon(history)
    usual = history.meanwhile
    history.meanwhile = lambda: call(chance.choice(MEANWHILE_IN_BURST), history)
    history.wait(timedelta(seconds=2))
    history.meanwhile = usual


def allow_for_session(history):
    """A coding agent is allowed a command for its session, and asks for commands again while things change."""
    history.call("coder", "report_session", session="a", runtime="Codex", project="shop", state="working")
    if card := history.call("coder", "request_permission", **arguments_for(history, "request_permission", "coder")):
        history.call("laptop", "decide", id=card["id"], choice="allow_session")
    for _ in range(2):
        call(history.chance.choice(["revoke_allowance", "report_session", "revoke_token", "list_sessions"]), history)
        call("request_permission", history)


def outage(history):
    chance = history.chance
    length, kind = chance.choice([0.5, 3, 3, 6, 15]) * MINUTE, chance.choice(["down", "down", "gone", "server error"])
    for service in chance.choice(
        [list(history.services.values())[:count] for count in (1, 1, 3)] + [history.chats[-1:]]
    ):
        history.note(f"{service.name} fails for {length}: {kind}", "outage")
        service.outage, service.outage_ends = kind, history.now + length
    history.disturb(length + SLOWEST_RECOVERY)


def mishap(history):
    services = list(history.services.values())
    service = history.chance.choice([services[0], services[0], *services])
    service.mishaps += history.chance.choices(list(MISHAPS), k=history.chance.choice([1, 1, 2, 4]))


def write_mishap(history):
    chance, board = history.chance, history.board
    board.mishaps += chance.choices(list(WRITE_MISHAPS), k=chance.choice([1, 1, 2]))
    board.hides_posts = chance.random() < 0.4
    if chance.random() < 0.1:
        board.closed.add("three")
        history.note("the thread three is closed")


def crash_soon(history):
    history.commits_left, history.crash_after = history.chance.randrange(12), history.chance.random() < 0.5


def restart(history):
    length = timedelta(seconds=history.chance.choice([0, 1, 600, 30_000]))
    history.note(f"the server is stopped for {length}", "restart")
    history.disturb(length + MINUTE)
    history.stop()
    history.clock.set(history.now + length)
    history.start()


def change_zone(history):
    history.call("laptop", "notification_settings", timezone=history.chance.choice(ZONES))


def use_ended_credential(history):
    """A revoked token, and the credential of a turn that is over."""
    for token in list(history.model.revoked)[-1:]:
        history.note("a revoked token is used", "revoked token used")
        with suppress(BellpullError):
            history.tell("identified", None, history.stage.gateway.credentials.identify(token, "http"))
    history.wait()
    for turn in [each for each in history.agent.turns if each.caller][-1:]:
        history.note("the credential of a finished turn is used", "finished turn's credential used")
        with suppress(BellpullError):
            history.stage.call(turn.caller, "ask_user", {"question": history.mark("question")})


def _calls(**weights):
    return {partial(call, name): weight for name, weight in weights.items()}


_ALWAYS = {wait: 12, wait_days: 0.6, restart: 1} | _calls(self_vitals=2, notification_settings=2)
THEMES = {
    "notices": {flood: 0.8, answers.answer_notice: 4}
    | _calls(notify_user=18, voice_note=1, reply=2, get_replies=2, acknowledge=2, set_rule=2, check_in=1),
    "cards": {answers.answer_card: 12, answers.race: 4, answers.intrude: 2, flood: 0.4}
    | _calls(ask_user=7, request_action=7, decide=4, withdraw_decision=1, dismiss_decisions=0.4, get_decisions=1),
    "actions": {write_mishap: 6, answers.answer_card: 6, answers.race: 2, crash_soon: 1}
    | _calls(request_action=10, decide=10, withdraw_decision=1, review_decisions=0.5),
    "coding agents": {answers.answer_card: 6, allow_for_session: 2}
    | _calls(report_session=5, report_presence=2, request_permission=6, settle_at_terminal=1.5, revoke_allowance=1)
    | _calls(request_call=4, claim_call=5, finish_call=2, decide=7, list_sessions=0.5, notify_user=2),
    "reminders": {change_zone: 3, burst: 1.2, wait_days: 2, answers.answer_notice: 3, flood: 0.3}
    | _calls(schedule_reminder=10, snooze_reminder=1, cancel_reminder=1, manage_trigger=2, check_in=1, acknowledge=1),
    "turns": {answers.chat: 8, answers.answer_card: 3, use_ended_credential: 1, answers.answer_notice: 2}
    | _calls(chat=3, get_turn=2, schedule_job=4, add_checklist_item=1, reply=1),
    "trouble": {outage: 4, mishap: 9, crash_soon: 4, restart: 1}
    | _calls(self_vitals=3, notify_user=3, test_channels=0.5),
    "settings": {answers.command: 5, answers.pair: 1, use_ended_credential: 2}
    | _calls(notification_settings=8, season=5, revoke_token=4, set_rule=2, unpair_chat=0.5, notify_user=3),
    "the rest": _calls(**dict.fromkeys(CALLS, 0.4) | {"remember": 1, "write_reflection": 1, "import_book": 0.3}),
}
_NEEDS = {
    "read_attachment": ["notify_user"] * 3,
    "revoke_allowance": ["report_session", "request_permission", "decide"],
    "claim_call": ["request_call", "decide"],
    "finish_call": ["request_call", "decide", "claim_call"],
    "withdraw_decision": ["ask_user"],
    "settle_at_terminal": ["request_permission"],
    **dict.fromkeys(["snooze_reminder", "cancel_reminder"], ("schedule_reminder",)),
    **dict.fromkeys(["edit_reflection", "rewrite_note", "delete_reflection"], ("write_reflection",)),
    **dict.fromkeys(["read_book", "turn_page"], ("import_book",)),
}
# What may happen in the middle of a send or a write.
MEANWHILE = ["decide", "decide", "withdraw_decision", "notify_user", "acknowledge", "revoke_token", "cancel_reminder"]
MEANWHILE_IN_BURST = [
    *["cancel_reminder", "snooze_reminder", "notification_settings"] * 2,
    "manage_trigger",
    "ask_user",
]


def play(history):
    """Only a few themes, so that even a short history goes deep."""
    chance = history.chance
    themes = chance.sample(list(THEMES), chance.choice([1, 2, 2, 3])) + ["trouble"] * (chance.random() < 0.4)
    length = chance.choices([8, 18, 45, 200], [45, 42, 12, 1])[0]
    history.note(f"{length} moves on {', '.join(themes)}")
    weighted = [pair for theme in (_ALWAYS, *(THEMES[name] for name in themes)) for pair in theme.items()]
    _make(history, [move for move, _ in chance.choices(weighted, [weight for _, weight in weighted], k=length)])


def tour(history):
    """Go on calling each operation that has not succeeded yet, with whatever it may need before it."""
    for _ in range(60):
        missing = [name for name in CALLS if name not in ALWAYS_REFUSED and not history.counts[f"succeeded {name}"]]
        _make(history, [partial(call, each) for name in missing for each in (*_NEEDS.get(name, ()), name)])


def _make(history, moves):
    chance = history.chance
    history.meanwhile = lambda: call(chance.choice(MEANWHILE), history)
    if len(history.model.zones) == 1:
        history.call(LOCAL_OWNER, "notification_settings", timezone=history.zone)
    for move in moves:
        move(history)
        history.counts["move"] += 1
        # Otherwise the next move comes before any loop has run.
        if chance.random() < 0.8:
            history.wait(timedelta(seconds=chance.choice([0, 0, 0.1])))
        history.raise_if_broken()


def settle(history):
    """End every failure and every rest, and wait until all that was held has had its turn."""
    use_ended_credential(history)
    history.note("all is put right")
    history.is_playing, history.commits_left = False, None
    for each in (*history.services.values(), history.board):
        each.mishaps.clear()
    history.wait(SLOWEST_RECOVERY + 5 * MINUTE)
    model = history.model
    if model.in_season is not False or model.auto_days:
        history.call(LOCAL_OWNER, "season", action="leave", auto_after_days=None)
    if model.off:
        history.call(LOCAL_OWNER, "notification_settings", channels=dict.fromkeys(history.services, True))
    history.wait(25 * HOUR)
    for _ in range(40):
        if not any(each["id"] in model.notices or each["subject"] in model.decisions for each in _held(history)):
            break
        history.wait(6 * HOUR)


def _held(history):
    return history.look("notices", status="held", limit=30)["notices"]
