"""Finds files and reads them into text that keeps its pages and offsets."""
