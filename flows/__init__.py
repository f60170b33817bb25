"""Prefect flows and tasks: wiring, with no rules of their own."""
