"""Risks, computed from facts by the rules of a playbook."""

from clausebook.extractors.playbook.loading import load_playbook
from clausebook.extractors.playbook.rules import Playbook

__all__ = ["Playbook", "load_playbook"]
