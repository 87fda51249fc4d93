"""Monitors, which raise an alarm when an outside agent stops checking in."""
