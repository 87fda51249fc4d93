"""Adapters that put the owner behind the approval hooks of agent frameworks. Each imports only its own."""
