"""`bellpull gate`: the owner's approval in front of another MCP server."""
