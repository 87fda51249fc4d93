"""Questions and proposed actions, and the stored state machine that they share."""
