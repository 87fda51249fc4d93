"""Acting on GitHub in the owner's name: the client, the checks on drafts, and the kinds of action."""
