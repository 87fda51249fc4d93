"""MCP on standard input and output, using only the standard library so that it starts quickly."""
