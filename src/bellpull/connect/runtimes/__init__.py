"""The agent runtimes that can be connected."""
