"""What bellpull says unasked: the morning and evening briefs, and the heartbeat."""
