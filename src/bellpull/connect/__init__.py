"""Sets bellpull up in agent runtimes, and handles their hooks."""
