"""The queue of requests for the agent, and of other work that is too slow for a transaction."""
