def fill(world):
    world.remind("Take the bins out", "every Wednesday at 7pm")
    world.remind("Collect the parcel", "tomorrow at 5pm", condition="the parcel has shipped", actor="assistant:chat")
    world.manage(world.remind("Water the ferns", "every 3 days at 8am"), "pause")
    world.call("owner", "schedule_job", prompt="Sum up last week's issues.", when="every Monday at 9am")
    world.call("owner", "set_rule", source="backups", attention="digest")
