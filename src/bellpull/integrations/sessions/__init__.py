"""The sessions of connected coding agents: their states, the owner's presence at them, and their permissions."""
