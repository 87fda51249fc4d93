from tests.support.agent import ScriptedAgent, calls, hang

OPTIONS = {
    "agent": ScriptedAgent(
        calls("schedule_reminder", text="Call the dentist", when="tomorrow at 9", then="Done: **tomorrow at 9**."),
        "Two things came in:\n\n- the nightly build passed\n- `backups` pruned old snapshots",
        *["Sure, I'll remind you on Friday."] * 2,  # A false claim gets a second try.
        hang,
    )
}


def fill(world):
    for text in (
        "Remind me to call the dentist tomorrow at 9",
        "What did I miss?",
        "And remind me about the invoice on Friday",
        "Please really set that one",
    ):
        world.wait(minutes=3)
        world.call("owner", "chat", text=text)
