"""The ways of running the agent: a model, or a command."""
