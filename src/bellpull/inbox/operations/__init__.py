"""The operations that reply to notices, mark them as done, and list their sources."""
