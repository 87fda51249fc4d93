from contextlib import closing

import pytest
from sqlalchemy import delete, insert, select

from bellpull.assistant.memory import terms
from bellpull.assistant.memory.tables import memories
from bellpull.core.home import Home
from bellpull.server.backup import backups
from tests.server.backup.conftest import NOON, RELEASES
from tests.support.world import World


def remember(world, *texts, **arguments):
    return [world.call("routine", "remember", text=text, **arguments)["id"] for text in texts]


def recalled(world, query=None, **arguments):
    return [each["text"] for each in world.call("routine", "recall", query=query, **arguments)["memories"]]


def test_a_question_finds_by_its_words_whatever_their_case_accents_or_script(world):
    peanuts, cafe, cat, tokyo, boiler, code, korean = texts = [
        "The owner is allergic to peanuts",
        "Zoë runs the Café Łódź on Große Straße",
        "我的猫叫小白，对鸡肉过敏",
        "下个月去东京出差",
        "The boiler was serviced in May 🔥",
        "Deploy with api_key from the vault; see example.org/run-book",
        "서울에서 회의",
    ]
    remember(world, *texts)
    for query, expected in {
        "Is she allergic to a peanut?": [peanuts],
        "ZOE": [cafe],
        "cafe\u0301 lodz": [cafe],
        "strasse": [cafe],
        "who is running it?": [code, cafe],
        "猫": [cat],
        "猫对什么过敏？": [cat],
        "东京": [tokyo],
        "北京": [],
        "서울": [korean],
        "when is the boiler's service?": [boiler],
        "🔥": [boiler],
        "ＡＰＩ key": [code],
        "What is the capital of Peru?": [],
        "was": [boiler],
    }.items():
        assert recalled(world, query) == expected, query


def test_any_query_is_only_text(world):
    remember(world, "Tea near the station", "Coffee")
    for query in ['"tea', "tea'", "NOT tea", "tea*", "-tea", "terms:tea", "NEAR(tea", "!tea & (", "tea:* \\", "^tea%"]:
        assert recalled(world, query) == ["Tea near the station"], query
    for query in ["???", '""', "%", "'; DROP TABLE memories; --", "x" * 1000, "".join(map(chr, range(0x4E00, 0x4F00)))]:
        assert recalled(world, query) == []


def test_more_and_rarer_words_rank_first_and_then_the_newer(world):
    long = "The garden fence " + " ".join(f"word{number}" for number in range(300))
    remember(world, "The garden fence is green", "The fence", "The garden is small", "The garden is wet", long)
    assert recalled(world, "garden fence") == [
        "The garden fence is green",
        long,
        "The fence",
        "The garden is wet",
        "The garden is small",
    ]
    assert world.call("routine", "recall", query="garden", limit=2)["more"]


@pytest.mark.parametrize(
    "forms",
    ["cat cats", "allergy allergies", "plan plans planned planning", "move moved moving", "class classes", "try tried"],
)
def test_the_forms_of_a_word_are_one_term(forms):
    assert len(terms.of_query(forms)) == 1


def test_tags_narrow_a_search_and_a_list_pages(world):
    remember(world, "Dentist in March", tags=["#Health", "café"])
    (second,) = remember(world, "Dentist's bill", tags="money, health")
    remember(world, "Health of the dentist's server")
    assert recalled(world, "dentist", tags=["HEALTH", "cafe"]) == ["Dentist in March"]
    assert recalled(world, tags=["health"], limit=1) == ["Dentist's bill"]
    assert recalled(world, tags=["health"], before=second) == ["Dentist in March"]
    assert recalled(world, "money") == ["Dentist's bill"]
    refusal = world.refused("routine", "recall", query="dentist", before=second)
    assert refusal.code == "invalid"


def test_a_memory_stays_until_it_is_forgotten(world):
    ids = remember(world, "The spare key", "The spare key", key="k")
    assert ids == ["m1", "m1"]
    world.downtime("2029-01-13T10:00")
    assert "untrusted" in world.call("assistant", "recall", query="key")["framing"]
    assert recalled(world, "key") == ["The spare key"]
    refusal = world.refused("worker", "recall")
    assert refusal.code == "forbidden"
    refusal = world.refused("routine", "forget", id="m1")
    assert refusal.code == "forbidden"
    result = world.call("assistant", "forget", id="m1")
    assert result["sentence"] == "Forgot m1: The spare key"
    assert recalled(world, "key") == []
    refusal = world.refused("owner", "forget", id="m1")
    assert refusal.code == "not_found"


def test_the_index_follows_rows_that_are_copied_in(world):
    remember(world, "The spare key")
    with world.database.write() as tx:
        row = tx.execute(select(memories)).one()._asdict()
        tx.execute(delete(memories))
        tx.execute(insert(memories), row | {"seq": 7})
    assert [each["id"] for each in world.call("owner", "recall", query="key")["memories"]] == ["m7"]


def test_the_audit_trail_keeps_no_words_of_a_memory_or_a_search(world):
    made = world.call("routine", "remember", text="The biopsy was clear", key="k")
    result = world.call("routine", "remember", text="The biopsy was clear", key="k")
    assert result["duplicate"]
    refusal = world.refused("routine", "remember", text="Something else", key="k")
    assert refusal.code == "conflict"
    assert len(world.call("routine", "recall", query="biopsy")["memories"]) == 1
    world.call("owner", "forget", id=made["id"])
    assert "biopsy" not in str(world.call("owner", "audit"))


def test_memories_in_a_backup_of_the_first_release_are_found(database_url, tmp_path):
    """That release stored "note" as the term `not`."""
    backups.restore(Home(tmp_path / "home"), database_url, RELEASES[0], NOON, replace=True, moving=True)
    with closing(World(database_url, zone=None)) as world:
        found = {
            query: [each["id"] for each in world.call("owner", "recall", query=query, rest=False)["memories"]]
            for query in ("notes", "not", "preferring", "乌龙", "reflection")
        }
        with world.database.read() as tx:
            rows = tx.execute(select(memories)).all()
    assert found == {"notes": ["m3"], "not": [], "preferring": ["m1"], "乌龙": ["m1"], "reflection": ["m3", "m2"]}
    assert len(rows) == 3
    for row in rows:
        assert sorted(row.terms.split()) == sorted(terms.of_memory(row.text, row.tags).split())
