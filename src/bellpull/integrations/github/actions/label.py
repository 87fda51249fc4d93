"""`github.label`: add labels to an issue or pull request, and remove others."""

import json
from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from bellpull.core.operations import Call
from bellpull.core.operations.fields import Arguments, Label
from bellpull.decisions.kinds import ActionDone, ActionStopped, Assessment
from bellpull.decisions.models import Decision, Json
from bellpull.integrations.github.actions.base import GitHubAction, ThreadSnapshot, checks_failed
from bellpull.integrations.github.targets import Target

# The key in a decision's result for each key in its payload.
_DONE_AS = {"add": "added", "remove": "removed"}


def _as_list(value: Any) -> Any:
    """A form's text holds a JSON list, or a name on each line."""
    if not isinstance(value, str):
        return value
    with suppress(ValueError):
        if isinstance(listed := json.loads(value), list):
            return listed
    return [line for line in value.splitlines() if line.strip()]


LabelNames = Annotated[Annotated[list[Label], Field(max_length=20)], BeforeValidator(_as_list)]


class LabelPayload(Arguments):
    add: LabelNames | None = None
    remove: LabelNames | None = None

    @model_validator(mode="after")
    def _is_a_change(self) -> Self:
        names = [name.casefold() for name in [*(self.add or ()), *(self.remove or ())]]
        if not names:
            raise ValueError("name a label to `add` or to `remove`")
        if len(set(names)) < len(names):
            raise ValueError("a label is named twice")
        return self


class LabelAction(GitHubAction):
    """The additions are one attempt, and each removal another. Setting the whole list would undo others' changes."""

    name = "github.label"
    payload = LabelPayload
    redrafts = name

    def assess(self, call: Call, target: str, payload: Json) -> Assessment:
        where = Target.parse(target)
        snapshot, known, events = self._fetch_required(
            call, target, lambda: (self._read(where), self.client.label_names(where), self.client.label_events(where))
        )
        known_by_key = {name.casefold(): name for name in known}
        for name in payload.get("add", ()):
            if name.casefold() not in known_by_key:  # GitHub would create it, which the card does not say.
                near = get_close_matches(name, known, n=1)
                hint = f"Did you mean {near[0]!r}?" if near else "Use one of its labels."
                raise checks_failed(f"The repository has no label {name!r}.", hint=hint)
        if _in_place(payload, snapshot) == _changes(payload):
            raise checks_failed(f"The labels of {target} are like that already.", hint="There is nothing to do.")
        spelled = {key: [known_by_key.get(name.casefold(), name) for name in names] for key, names in payload.items()}
        return Assessment(spelled, snapshot.context | {"newest_event": max((each.id for each in events), default=0)})

    def describe(self, decision: Decision) -> Sequence[tuple[str, str | None]]:
        sentences = {"add": "Add these labels to", "remove": "Remove these labels from"}
        passages = [(f"{words} `{decision.target}`:", decision.payload.get(key)) for key, words in sentences.items()]
        return [*((words, "\n".join(names)) for words, names in passages if names), *self._card_footer(decision)]

    def why_stale(self, decision: Decision, snapshot: ThreadSnapshot) -> str | None:
        adding = [name for key, name in _next_step(decision) if key == "add"]
        known = self.client.label_names(Target.parse(decision.target or "")) if adding else ()
        missing = {name.casefold() for name in adding} - {name.casefold() for name in known}
        return "the repository does not have one of the labels" if missing else None

    def write(self, decision: Decision, target: Target) -> ActionDone:
        step = _next_step(decision)
        if step[0][0] == "add":
            self.client.add_labels(target, [name for _, name in step])
        else:
            self.client.remove_label(target, step[0][1])
        return _with_done(decision, step)

    def already_done(self, decision: Decision, snapshot: ThreadSnapshot) -> ActionDone | ActionStopped | None:
        found = self._found(decision, snapshot)
        return _with_done(decision, found) if found or not _next_step(decision) else None

    def find_effect(self, decision: Decision, snapshot: ThreadSnapshot) -> ActionDone | None:
        found = self._found(decision, snapshot)
        return _with_done(decision, found) if set(_next_step(decision)) <= set(found) else None

    def _found(self, decision: Decision, snapshot: ThreadSnapshot) -> list[tuple[str, str]]:
        """The remaining changes that need no write.

        One that our account has made since the request counts even if somebody has undone it, so it is not made twice.
        """
        target = Target.parse(decision.target or "")
        account, since = self.client.account_id(target), decision.context["newest_event"]
        ours = {
            ("add" if event.added else "remove", event.label.name.casefold())
            for event in self.client.label_events(target)
            if event.id > since and event.actor and event.actor.id == account
        }
        in_place = _in_place(decision.payload, snapshot)
        return [
            (key, name)
            for key, name in _remaining(decision)
            if (key, name) in in_place or (key, name.casefold()) in ours
        ]


def _changes(payload: Json) -> list[tuple[str, str]]:
    """Each as `add` or `remove`, and a label's name."""
    return [(key, name) for key in _DONE_AS for name in payload.get(key, ())]


def _in_place(payload: Json, snapshot: ThreadSnapshot) -> list[tuple[str, str]]:
    present = {label.name.casefold() for label in snapshot.thread.labels}
    return [(key, name) for key, name in _changes(payload) if (name.casefold() in present) == (key == "add")]


def _remaining(decision: Decision) -> list[tuple[str, str]]:
    done = decision.progress
    return [(key, name) for key, name in _changes(decision.payload) if name not in done.get(_DONE_AS[key], ())]


def _next_step(decision: Decision) -> list[tuple[str, str]]:
    remaining = _remaining(decision)
    return [change for change in remaining if change[0] == "add"] or remaining[:1]


def _with_done(decision: Decision, changes: Sequence[tuple[str, str]]) -> ActionDone:
    result = {
        done: [*decision.progress.get(done, ()), *(name for each, name in changes if each == key)]
        for key, done in _DONE_AS.items()
    }
    return ActionDone(result, more=len(changes) < len(_remaining(decision)))
