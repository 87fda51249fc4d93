"""The owner's journal."""
