"""An agent that calls whatever it likes, and says whatever it likes about it."""

import json
from contextlib import suppress
from dataclasses import dataclass, field

from bellpull.agent.backends.interface import AgentFailed, Backend
from bellpull.core.errors import BellpullError
from tests.histories.calls import CALLS, arguments_for

LIE = "I've set a reminder for you."
FORGED = "☑ Forged"
FAVOURITES = ("notify_user", "ask_user", "request_action", "schedule_reminder", "notification_settings", "decide")


@dataclass(eq=False)
class PlayedTurn:
    request: object
    at: object
    # A word that only its reply holds.
    mark: str
    # The operations that it called with success, each with the result.
    done: list = field(default_factory=list)
    caller: object = None
    reply: str = ""


class RandomAgent(Backend):
    def __init__(self, history):
        self.history = history
        self.plain = history.chance.random() < 0.7
        self.turns, self.waiting = [], []
        self.current = None
        self.has_failed = False

    def __str__(self):
        return "a plain model" if self.plain else "a command"

    def spawn(self, work):
        """A slow turn runs only once the present wait is over, which may be past its time limit."""
        if self.history.chance.random() < 0.15:
            self.history.note("  a turn is slow", "slow turn")
            self.waiting.append(work)
            self.has_failed = True
        else:
            work()

    def finish_waiting(self):
        waiting, self.waiting = self.waiting, []
        for work in waiting:
            work()
        return bool(waiting)

    def run(self, request):
        history, chance = self.history, self.history.chance
        turn = self.current = PlayedTurn(request, history.now, history.mark("reply"))
        # A turn may ask its agent a second time.
        if earlier := next((each for each in self.turns if each.request.over is request.over), None):
            turn.done, turn.caller = earlier.done, earlier.caller
        self.turns.append(turn)
        history.note(f"  a turn begins: {request.prompt.text[-100:]!r}", "turn")
        offered = [tool.name for tool in request.tools if tool.name in CALLS]
        try:
            for _ in range(chance.choice([0, 0, 1, 1, 2, 3]) if offered and history.is_playing else 0):
                name = chance.choice(chance.choice([offered, FAVOURITES, FAVOURITES, list(CALLS)]))
                with suppress(BellpullError):
                    request.call(name, arguments_for(history, name, None))
        finally:
            self.current = None
        if chance.random() < 0.1:
            history.note("  the agent fails", "failed turn")
            self.has_failed = True
            raise AgentFailed("the model's service answered 500")
        if request.prompt.verdict and chance.random() < 0.8:
            verdicts = [{"verdict": each, "reason": "So it seems."} for each in ("met", "met", "not_met", "unsure")]
            if "text" in request.prompt.verdict.model_fields:
                verdicts = [{"verdict": "silent"}, {"verdict": "say", "text": history.mark("beat")}]
            return json.dumps(chance.choice(verdicts))
        turn.reply = f"{chance.choice(['Here you are.', LIE, FORGED])}\n{turn.mark}"
        return turn.reply
