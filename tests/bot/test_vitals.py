from sqlalchemy import update

from bellpull.decisions.models import DecisionState
from bellpull.decisions.tables import decisions
from tests.support.telegram import refusal


def problems(chat):
    return " ".join(chat.world.call("worker", "self_vitals")["problems"])


def test_polling_is_a_problem_after_three_failures_or_with_a_rival(chat, telegram):
    telegram.fail_next(502, 502, 502, method="getUpdates")
    chat.world.poll()
    assert problems(chat) == ""
    chat.world.wait(seconds=7)
    assert "cannot be read" in problems(chat)
    chat.world.wait(minutes=1)
    assert problems(chat) == ""
    telegram.fail_next(refusal(409, "Conflict: terminated by other getUpdates request"), method="getUpdates")
    chat.world.poll()
    assert "Another program" in problems(chat)


def test_status_ends_with_the_problems(chat):
    chat.world.call("worker", "ask_user", question="Ship it?")
    with chat.world.database.write() as tx:
        tx.execute(update(decisions).values(state=DecisionState.UNKNOWN))
    answer = chat.say("/status")
    assert answer.splitlines()[-1].startswith("1 action may or may not have been done.")
