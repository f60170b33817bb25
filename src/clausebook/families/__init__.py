"""Contracts and their amendments."""
