"""Edits other programs' configuration files without disturbing the rest of them."""
