"""The weather at the owner's location."""
