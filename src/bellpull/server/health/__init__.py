"""The vitals: every feature's health checks, taken together."""
