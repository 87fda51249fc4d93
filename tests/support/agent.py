"""An agent whose replies a test decides."""

import threading

from bellpull.agent.backends.interface import AgentFailed, Backend
from bellpull.core.errors import BellpullError

_current = threading.local()


def spawn_and_wait(work):
    """Runs slow work in a thread, until it ends or hangs, so that a virtual clock need not wait for it."""
    at_rest = threading.Event()

    def run():
        _current.at_rest = at_rest
        try:
            work()
        finally:
            at_rest.set()

    threading.Thread(target=run, daemon=True).start()
    assert at_rest.wait(60)


def hang(request):
    """A reply that never comes."""
    _current.at_rest.set()
    request.over.wait(60)
    raise AgentFailed("it was stopped")


def fail(request):
    raise AgentFailed("the model's service answered 500")


def attempt(request, operation, **arguments):
    """Call a tool as a model does: a refusal comes back as JSON."""
    try:
        return request.call(operation, arguments)
    except BellpullError as refusal:
        return refusal.to_json()


def calls(operation, *, then="Done.", **arguments):
    def act(request):
        attempt(request, operation, **arguments)
        return then

    return act


class ScriptedAgent(Backend):
    """Answers with `script` one by one, then with `answer`: a text, or a function of the request."""

    def __init__(self, *script, answer="All right.", plain=True):
        self.script = list(script)
        self.answer = answer
        self.plain = plain
        self.requests = []
        # What a scripted function raised by mistake, such as a failed assertion. The world raises it again.
        self.faults = []

    @property
    def shown(self):
        """All that the latest turn was given to read."""
        prompt = self.requests[-1].prompt
        return "\n".join(
            [prompt.instructions, *(line for pair in prompt.history for line in pair), prompt.present, prompt.text]
        )

    def run(self, request):
        self.requests.append(request)
        answer = self.script.pop(0) if self.script else self.answer
        try:
            return answer(request) if callable(answer) else answer
        except AgentFailed:
            raise
        except Exception as fault:
            self.faults.append(fault)
            raise
