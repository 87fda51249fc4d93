"""Intake: finds threads that outsiders open, wakes a restricted agent for each, and reports those left unanswered."""
