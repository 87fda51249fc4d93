"""Answers the interrupts of LangChain's `HumanInTheLoopMiddleware`, and those of any LangGraph graph in its format."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Unpack

from jsonschema import Draft202012Validator
from langgraph.types import Command, Interrupt

from bellpull.client.approval import ApprovalOptions, ApprovalWait, ApprovedCall, ProposedCall
from bellpull.client.call_cards import Json, NotApproved
from bellpull.core.errors import Invalid


class _Review(NamedTuple):
    interrupt: Interrupt[Any]
    call: ProposedCall
    # None unless the interrupt is a batch, which lists the decisions that each of its calls allows.
    allowed: Sequence[str] | None


def ask_owner(interrupts: Sequence[Interrupt[Any]], **options: Unpack[ApprovalOptions]) -> Command[Any]:
    """Wait for the owner's answer to each tool call, and return the command that resumes the graph."""
    reviews = _reviews(interrupts)
    return _resume(reviews, ApprovalWait(options).ask([each.call for each in reviews]))


async def ask_owner_async(interrupts: Sequence[Interrupt[Any]], **options: Unpack[ApprovalOptions]) -> Command[Any]:
    """Like `ask_owner`."""
    reviews = _reviews(interrupts)
    return _resume(reviews, await ApprovalWait(options).ask_async([each.call for each in reviews]))


def _reviews(interrupts: Sequence[Interrupt[Any]]) -> list[_Review]:
    """An interrupt's id is the key: the checkpoint keeps it, and unlike a model's call id it is never used again."""
    reviews = []
    for interrupt in interrupts:
        match interrupt.value:
            case {"action_requests": actions, "review_configs": configs}:
                for place, (action, config) in enumerate(zip(actions, configs, strict=True)):
                    call = ProposedCall(action["name"], action["args"], f"{interrupt.id} {place}")
                    reviews.append(_Review(interrupt, call, config["allowed_decisions"]))
            case {"name": name, "args": arguments}:
                reviews.append(_Review(interrupt, ProposedCall(name, arguments, interrupt.id), None))
            case _:
                raise Invalid(
                    f"The interrupt {interrupt.id} is not a tool call.",
                    'Answer it yourself, or raise it as interrupt({"name": ..., "args": {...}}).',
                )
    return reviews


def _resume(reviews: Sequence[_Review], answers: Sequence[ApprovedCall | NotApproved]) -> Command[Any]:
    resume: Json = {}
    for review, answer in zip(reviews, answers, strict=True):
        if review.allowed is None:
            resume[review.interrupt.id] = _decision(review, answer)
        else:
            resume.setdefault(review.interrupt.id, {"decisions": []})["decisions"].append(_decision(review, answer))
    return Command(resume=resume)


def _decision(review: _Review, answer: ApprovedCall | NotApproved) -> Json:
    if isinstance(answer, NotApproved):
        return {"type": "reject", "message": str(answer)}
    if not answer.is_edited:
        return {"type": "approve"}
    edit = {"type": "edit", "edited_action": {"name": review.call.name, "args": answer.arguments}}
    return edit if _takes(review, edit) else _decision(review, answer.as_refusal())


def _takes(review: _Review, edit: Json) -> bool:
    """An edit that the graph does not take would raise an error each time that the run is resumed."""
    if review.allowed is not None:
        return "edit" in review.allowed
    return bool(Draft202012Validator(review.interrupt.response_schema or {}).is_valid(edit))
