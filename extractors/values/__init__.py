"""Dates, durations, amounts and numbers as people write them."""
