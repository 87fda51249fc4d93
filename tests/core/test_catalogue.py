import pytest

from bellpull.core.callers import Caller, Role
from bellpull.core.operations.fields import Created, Creating
from bellpull.notices import ledger
from bellpull.server.operations import OPERATIONS

LEAST_ROLES = {
    "member": "ask_user request_action get_decisions withdraw_decision",
    "worker": """
        notify_user get_replies voice_note check_in self_vitals
        report_session report_presence request_permission settle_at_terminal request_call claim_call finish_call
    """,
    "routine": "list_reminders calendar_week weather remember recall reflections reflections_today",
    "assistant": """
        notices explain notification_settings season triggers manage_trigger set_rule recent_proactive
        schedule_reminder snooze_reminder cancel_reminder schedule_job acknowledge undone_reminders
        brief heartbeat_status add_checklist_item remove_checklist_item forget rest_days
    """,
    "owner": """
        list_channels test_channels create_token list_tokens revoke_token audit decide autonomy
        reset_storage dismiss_decisions list_sources list_sessions revoke_allowance
        reply pair_chat list_chats unpair_chat
        pair_telegram list_telegram_chats unpair_telegram voices choose_voice
        sign_in_link sign_out_everywhere notice_timeline list_attachments read_attachment
        replay review_decisions preview_reminder preview_settings
        chat get_turn chat_history list_turns
        write_reflection edit_reflection rewrite_note delete_reflection
        import_book list_books read_book turn_page delete_book
    """,
}


def test_each_role_is_offered_its_own_operations_and_refused_the_rest(world):
    for role in Role:
        included = " ".join(names for least, names in LEAST_ROLES.items() if role.covers(Role(least)))
        allowed = {"notify_user", "check_in"} if role is Role.SENDER else set(included.split())
        assert {op.name for op in world.stage.gateway.catalogue.offered(Caller(role, "anyone", "test"))} == allowed
        for name in {op.name for op in OPERATIONS} - allowed:
            refusal = world.refused(role, name)
            assert refusal.code == "forbidden"


@pytest.mark.parametrize("op", OPERATIONS, ids=lambda op: op.name)
def test_every_operation_is_described_and_takes_a_key_if_it_creates(op):
    assert op.description
    assert all(field.description for field in op.arguments.model_fields.values())
    assert issubclass(op.arguments, Creating) == issubclass(op.result, Created) == (op.recall is not None)


def test_an_unknown_operation_suggests_only_what_the_role_may_call(world):
    refusal = world.refused("worker", "notify_usr")
    assert refusal.hint == "Did you mean notify_user?"
    refusal = world.refused("worker", "audi")
    assert "audit" not in refusal.hint


def test_bad_arguments_are_refused_by_name_and_store_nothing(world):
    for arguments, code, cause in [
        ({}, "invalid", "`text` is required"),
        ({"text": " \n\u200b"}, "invalid", "`text`: it is blank"),
        ({"text": "\x1b[0m"}, "invalid", "blank"),
        ({"text": 7}, "invalid", "`text`"),
        ({"text": "a", "title": ""}, "invalid", "`title`: it is blank"),
        ({"text": "a", "priorty": "low"}, "invalid", "did you mean `priority`?"),
        ({"text": "a", "priority": "alarm"}, "invalid", "'low', 'normal' or 'urgent'"),
        ({"text": "a", "source": "bellpull"}, "invalid", "Unknown argument `source`"),
        ({"text": "a", "expires_at": "soonish"}, "invalid", '`expires_at`: "soonish" is vague'),
        ({"text": "half \ud83d"}, "invalid", "`text` holds a lone surrogate (U+D83D)"),
        ({"text": "a", "\udc00": 1}, "invalid", "lone surrogate"),
        ({"text": "a\x00b"}, "invalid", "NUL"),
        ({"text": "a" * 16_001}, "too_large", "`text` has 16,001 characters; the limit is 16,000"),
        ({"text": "a", "title": "a" * 201}, "too_large", "the limit is 200"),
    ]:
        error = world.refused("worker", "notify_user", **arguments)
        assert error.code == code, error
        assert cause in error.message, error
    assert world.call("owner", "notices")["notices"] == []
    receipt = world.notify("😀" * 16_000, title="t" * 200)
    assert receipt["status"] == "queued"


def test_a_key_gets_the_first_one_back_as_it_now_stands(world):
    first = world.notify("Deployed", key="k")
    world.wait(days=6, hours=23)
    world.restart()
    again = world.notify("Deployed", key="k", priority="normal")
    assert again["id"] == first["id"]
    assert again["duplicate"] is True
    assert again["status"] == "sent"
    assert len(world.phone.arrivals) == 1


def test_a_key_with_other_arguments_is_a_conflict(world):
    world.notify("Deployed", key="k")
    refusal = world.refused("worker", "notify_user", text="Rolled back", key="k")
    assert refusal.code == "conflict"


def test_a_key_belongs_to_one_source_and_ends_after_seven_days(world):
    world.notify("Deployed", key="k")
    receipt = world.notify("Deployed", key="k", actor="worker:other")
    assert not receipt["duplicate"]
    world.clock.set(world.now.replace(day=20))
    receipt = world.notify("Deployed again", key="k")
    assert not receipt["duplicate"]


def test_a_fault_rolls_back_effect_and_key_and_shows_no_detail(world, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(ledger, "count_unsent", lambda *_: 1 / 0)
        error = world.refused("worker", "notify_user", text="Deployed", key="k")
    assert error.code == "internal"
    assert "division" not in str(error)
    receipt = world.notify("Deployed", key="k")
    assert not receipt["duplicate"]
    assert len(world.phone.arrivals) == 1


def test_the_audit_trail_has_calls_and_refusals_but_no_token(world):
    token = world.call("owner", "create_token", name="ci")["token"]
    receipt = world.notify("Hello", actor="worker:ci")
    world.refused("worker:ci", "notices")
    page = world.call("owner", "audit", source="ci")
    assert [(e["operation"], e["outcome"], e["created_id"], e["at"]) for e in page["entries"]] == [
        ("notices", "forbidden", None, "2027-01-13T10:00:00-05:00"),
        ("notify_user", "ok", receipt["id"], "2027-01-13T10:00:00-05:00"),
    ]
    older = world.call("owner", "audit", before=page["entries"][-1]["seq"], limit=1)
    assert older["entries"][0]["operation"] == "create_token"
    assert older["more"] is True
    assert token not in str(world.call("owner", "audit"))


def test_a_token_gets_600_calls_a_minute_and_the_owner_any_number(world):
    for _ in range(600):
        world.refused("worker", "notices")
    error = world.refused("worker", "notify_user", text="One more")
    assert error.code == "rate_limited"
    assert "600" in error.message
    receipt = world.notify("Another token", actor="worker:other")
    assert receipt["status"] == "queued"
    for _ in range(601):
        world.call("owner", "list_tokens", rest=False)
    world.wait(seconds=60)
    receipt = world.notify("One more")
    assert receipt["status"] == "queued"
