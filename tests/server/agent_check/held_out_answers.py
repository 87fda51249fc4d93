"""A right answer to each held-out request."""

RIGHT = {}
