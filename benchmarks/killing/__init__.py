"""The parts of kills.py: the agents, the owner, the record that they keep, and its judge."""
