"""The operations on decisions."""
