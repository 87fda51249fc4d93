def fill(world):
    def tell(at, source, text, **arguments):
        world.go(at)
        world.notify(text, actor=f"worker:{source}", **arguments)

    world.remind("Take the bins out", "every Wednesday at 7pm")
    tell("11:20", "builder", "Release 2.4 is built and signed.", kind="done")
    tell("13:05", "research", "Found three papers on the caching question; notes are in `reading/`.")
    tell("13:40", "backups", "Weekly check of the archive passed.", priority="low")
    world.go("15:00")
    world.settings(snooze={"minutes": 90})
    tell("15:10", "builder", "Tests are red on `main`.", topic="main", kind="failed")
    tell("15:45", "builder", "Tests are green again on `main`.", topic="main", kind="done")
    tell("16:05", "triage", "Two new issues were labelled.")
    tell("20:30", "research", "The summary is ready to read.", priority="low")
    tell("23:40", "builder", "Nightly build finished in 14 minutes.", kind="done")
    tell("01:15", "backups", "412 GB copied, no errors.", title="Nightly backup")
    tell("03:30", "triage", "Welcomed a first-time contributor on acme/widgets#212.")
    tell("05:50", "monitor", "The disk on the build machine is **96% full**.", priority="urgent")
    tell(
        "09:05",
        "builder",
        "Migrated 38 of 40 tables. Two need a look:\n\n- `invoices`\n- `audit_log`",
        session="migration",
    )
    tell("09:20", "backups", "Old snapshots were pruned.", priority="low")
    world.call("worker:builder", "ask_user", question="Ship 2.4 today?", options=["Yes", "Wait"])
    world.go("09:30")
    world.settings(snooze={"minutes": 60})
    tell("09:40", "research", "A draft of the comparison is ready for you.")
    world.go("10:00")
