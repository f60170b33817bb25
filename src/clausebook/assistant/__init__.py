"""`clausebook ask`: a conversation over MCP tools, each request of which is built afresh."""
