"""What the agent has been asked to remember."""
