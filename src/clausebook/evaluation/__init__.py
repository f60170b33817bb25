"""Measures an engine and a schema against labels."""
