"""The owner's page: hand-made views over the operations."""
