"""The ntfy channel. It needs no public address, since a button publishes to a second topic on the same server."""
