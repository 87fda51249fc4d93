"""What the inbox reads: a search of the notices, and when each came and left."""


def found(world, search, **arguments):
    return [each["id"] for each in world.call("owner", "notices", search=search, **arguments)["notices"]]


def test_a_search_needs_every_word_in_any_case_and_takes_wildcards_as_text(world):
    world.notify("The disk is 96% full", title="Backup", actor="worker:monitor")
    world.notify("96 files in audit_log", session="migration")
    world.notify("Übung in C:\\auditXlog")
    for search, wanted in {
        "96": ["n2", "n1"],
        "FULL backup MONITOR": ["n1"],
        "96 migration": ["n2"],
        "96%": ["n1"],
        "audit_log": ["n2"],
        "übung": ["n3"],
        "c:\\audit": ["n3"],
        "disk files": [],
    }.items():
        assert found(world, search) == wanted, search
    assert found(world, "96", source="monitor") == found(world, "96", before="n2") == ["n1"]


def test_the_timeline_shows_each_wait_beside_the_pause_that_caused_it(world):
    world.notify("Too old to be drawn")
    world.go("23:30")
    world.notify("x" * 100)
    world.go("11:00")
    world.settings(snooze={"minutes": 60})
    world.notify("Still waiting", title="Late")
    world.go("11:30")
    timeline = world.call("owner", "notice_timeline")
    assert [(each["gist"], each["came"][11:16], (each["left"] or "")[11:16]) for each in timeline["notices"]] == [
        ("x" * 60, "23:30", "08:00"),
        ("Late", "11:00", ""),
    ]
    assert [(each["kind"], each["start"][11:16], each["end"][11:16]) for each in timeline["bands"]] == [
        ("quiet_hours", "23:00", "08:00"),
        ("snooze", "11:00", "11:30"),
    ]
