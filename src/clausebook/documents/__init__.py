"""Reads files into text that keeps its pages and offsets."""
