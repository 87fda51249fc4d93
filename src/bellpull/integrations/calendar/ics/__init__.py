"""Reads iCalendar text one event at a time, so that a bad event costs only itself."""
