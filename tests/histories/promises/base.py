"""The events that a promise's checks can follow. Each comes before the model has taken it in."""

import re

from tests.histories.history import BrokenPromise


def marks_in(text):
    return re.findall(r"[a-z]+\d+x", text)


class Promise:
    number: int

    def __init__(self, history):
        self.history, self.model = history, history.model

    def require(self, holds, fault):
        self.history.counts[f"check of promise {self.number}"] += 1
        if not holds:
            self.history.note(f"!!! {fault}")
            self.history.broken.append(BrokenPromise(self.number, f"Promise {self.number} ({self.title}): {fault}"))

    @property
    def title(self):
        return self.__doc__.splitlines()[0].rstrip(".")

    def count(self, event):
        self.history.counts[event] += 1

    def notices_in(self, received):
        """Those of its notices that a caller gave."""
        return [self.model.notices[each] for each in received.ids if each in self.model.notices]

    def is_first_arrival(self, received):
        """Whether it is a new interruption: the first part of a message with a notice that has not arrived before."""
        is_new = any(not self.history.carrying[each] for each in received.ids)
        return is_new and received.part.number == 0 and not received.is_edit

    def identified(self, actor, caller): ...

    def accepted(self, caller, operation, arguments, result): ...

    def refused(self, caller, operation, arguments, refusal): ...

    def attempted(self, service, part, mishap): ...

    def received(self, received): ...

    def written(self, decision_id, target, payload): ...

    def taken_up(self, said): ...

    def handled(self, said, toast): ...

    def crashed(self): ...

    def ended(self, notices, decisions):
        """All is put right and has had time to leave. These are the gateway's own records, by id."""
