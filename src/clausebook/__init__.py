"""Clausebook."""
