"""The SQL of search and long-term memory."""
