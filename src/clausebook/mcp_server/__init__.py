"""`clausebook mcp`: the workspace as tools, resources and prompts."""
