"""What bellpull does on a runtime's hook events. Each event starts a process, so these modules import little."""
