"""The workspace's databases. All SQL lives here."""
