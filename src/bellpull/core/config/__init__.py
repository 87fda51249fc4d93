"""The keys of `config.toml`, and the environment variables that override them."""
