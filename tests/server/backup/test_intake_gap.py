"""A restore makes intake find threads again that it has answered since."""
# ruff: noqa: F811

from tests.integrations.github.intake.conftest import hub, watch  # noqa: F401
from tests.integrations.github.intake.scenes import drafts, reports, sqlite_only
from tests.support.agent import ScriptedAgent


@sqlite_only
def test_a_thread_that_was_answered_after_the_backup_is_not_answered_again(watch, hub, database_url, keeper):
    reworded = "Thank you for the report, @newcomer. Could you tell us which version you run, and on which system?"
    world = watch(ScriptedAgent(drafts(), drafts(reworded), drafts(reworded)))
    world.wait(minutes=1)
    keeper.save(database_url, world.now)
    hub.add_issue(1)
    world.wait(minutes=2)
    assert len(hub.posted(1)) == 1
    keeper.go_back(world, database_url)
    world.wait(minutes=10)
    assert len(world.turns()) == 1
    assert len(hub.posted(1)) == 1
    assert reports(world) == []
