"""The foundations: configuration, the clock, errors, the database, operations and shared interfaces."""
