"""Running the agent: turns, the backends that answer them, and chat."""
