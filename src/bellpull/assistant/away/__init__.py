"""What the agent does during a season, and when the owner returns."""
