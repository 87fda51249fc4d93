"""Chat between the owner and the agent."""
