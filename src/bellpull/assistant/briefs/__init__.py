"""The morning and evening briefs, and the heartbeat."""
