"""Jobs: prompts with which the agent is woken at set times."""
