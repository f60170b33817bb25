"""Risks, computed from facts by the rules of a playbook."""
