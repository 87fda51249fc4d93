"""Finds out whether the owner is at the machine where a runtime runs, and keeps the server told."""
