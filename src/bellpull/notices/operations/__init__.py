"""The operations on notices."""
