"""Turns lines with positions, from a PDF, a scan or wrapped text, into paragraphs in reading order."""
