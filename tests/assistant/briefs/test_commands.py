def test_the_commands_show_and_switch_the_briefs_and_the_heartbeat(served):
    served.call("ask_user", question="Deploy *now*?")
    output = served.output("brief")
    assert "Waiting for you\n- d1 · " in output
    output = served.output("brief", "on", "evening", "--at", "7:15")
    assert "Evening brief: on, set for 19:15 (UTC)." in output
    result = served.json("brief", "off")
    assert result["evening"] == {"enabled": False, "time": "19:15"}
    output = served.output("heartbeat", "add", "Look at the disk", "--when", "every Friday")
    assert output.startswith("Added check1")
    shown = served.output("heartbeat", "on", "--every", "1h", "--start", "8", "--end", "5")
    for part in (
        "60 minutes from 08:00 to 17:00",
        "No agent is configured",
        "0 of 8 judgements",
        "    Look at the disk",
    ):
        assert part in shown
