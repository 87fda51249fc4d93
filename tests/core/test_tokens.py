import pytest
from sqlalchemy import select

from bellpull.core.callers import Caller, Role
from bellpull.core.db.tables import metadata
from bellpull.core.errors import Unauthorized


def test_a_token_is_a_worker_by_default_and_is_stored_nowhere(world):
    token = world.call("owner", "create_token", name="ci", key="k")["token"]
    assert world.stage.gateway.credentials.identify(token, "http") == Caller(Role.WORKER, "ci", "http")
    with world.database.read() as tx:
        everything = str([tx.execute(select(table)).all() for table in metadata.tables.values()])
    assert "ci" in everything
    assert token.removeprefix("bp_") not in everything
    result = world.call("owner", "create_token", name="ci", key="k")
    assert result["token"] is None


def test_a_revoked_token_stops_working_at_once(world):
    token = world.call("owner", "create_token", name="ci")["token"]
    world.call("owner", "create_token", name="helper", role="assistant")
    result = world.call("owner", "revoke_token", name="CI")
    assert [each["name"] for each in result["tokens"]] == ["helper"]
    with pytest.raises(Unauthorized):
        world.stage.gateway.credentials.identify(token, "http")
    refusal = world.refused("owner", "revoke_token", name="ci")
    assert refusal.code == "not_found"


def test_no_token_can_pass_for_bellpull_or_for_another(world):
    world.call("owner", "create_token", name="ci")
    refusal = world.refused("owner", "create_token", name="CI")
    assert refusal.code == "conflict"
    for name in ("Bellpull", "command line", "**ci**", "ci: hello"):
        refusal = world.refused("owner", "create_token", name=name)
        assert refusal.code == "invalid"
