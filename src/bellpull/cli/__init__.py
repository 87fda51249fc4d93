"""The `bellpull` command. Each command imports the heavy parts only if it needs them."""
