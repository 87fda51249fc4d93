"""What the owner tunes while bellpull runs."""
