"""What `config.toml` and the environment may hold."""
