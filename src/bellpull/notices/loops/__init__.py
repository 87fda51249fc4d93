"""The background loops for notices."""
