"""The real operations and loops on a virtual clock."""
