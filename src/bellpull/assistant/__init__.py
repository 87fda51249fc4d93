"""Personal features: briefs, the journal, books, memory, voice notes and the agent's work during a season."""
