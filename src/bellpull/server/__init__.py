"""Builds the features into one gateway, and serves it over HTTP, MCP and the web page."""
