"""Reminders: text that the owner gets word for word at the times they asked for."""
