"""Dates, durations, sums, numerals, legal forms and sentences as people write them, in English and Chinese."""
