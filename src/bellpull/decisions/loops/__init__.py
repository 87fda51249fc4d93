"""The background loops for decisions."""
