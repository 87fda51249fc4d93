"""Intake: finds what outsiders open, wakes a confined worker for each, and reports what got no response."""
