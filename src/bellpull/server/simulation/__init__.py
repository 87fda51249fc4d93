"""Runs the real operations and loops on a virtual clock."""
