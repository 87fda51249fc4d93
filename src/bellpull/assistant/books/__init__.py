"""Books, and the owner's place in each."""
