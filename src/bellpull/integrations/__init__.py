"""Outside services: GitHub, calendars and the weather."""
