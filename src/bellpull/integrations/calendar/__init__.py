"""The owner's calendars."""
