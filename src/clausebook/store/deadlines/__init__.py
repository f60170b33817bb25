"""Deadlines and amendments, worked out afresh from the current facts at each publication."""
