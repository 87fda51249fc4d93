"""The settings that the owner can change while bellpull runs."""
