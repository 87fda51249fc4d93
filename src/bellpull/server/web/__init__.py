"""The owner's web page. It reads and changes everything through the operations."""
