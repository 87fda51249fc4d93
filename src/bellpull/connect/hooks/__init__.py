"""Claude Code's hooks. Each event starts a process, so these import little."""
