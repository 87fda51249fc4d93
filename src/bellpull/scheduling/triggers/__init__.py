"""Triggers: the versioned list of everything that can come due, and the loop that fires them."""
