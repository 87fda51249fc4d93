"""`list_sources`."""


def test_a_source_is_listed_for_its_token_or_its_notices_with_the_rules_that_name_it(world):
    world.call("owner", "create_token", name="Build Bot")
    world.notify("Green", actor="worker:ci")
    world.call("owner", "set_rule", source="CI", attention="digest")
    world.call("owner", "set_rule", kind="done", attention="muted")

    bot, ci = world.call("owner", "list_sources")["sources"]

    assert bot == {"name": "Build Bot", "role": "worker", "last_at": None, "rules": []}
    assert ci["role"] is None
    assert ci["last_at"] == "2027-01-13T10:00:00-05:00"
    assert [rule["id"] for rule in ci["rules"]] == ["rule1"]
