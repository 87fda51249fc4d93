"""Reading, formatting, splitting and masking text."""
