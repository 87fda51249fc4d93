"""Notices: stores them, decides when each may leave, gathers digests and sends them through the channels."""
