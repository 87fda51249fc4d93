"""The kinds of action that bellpull carries out on GitHub."""
