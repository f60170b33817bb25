"""The run that follows another, to fill in the columns that were added in the review app."""

from collections.abc import Sequence

from clausebook.settings import Settings
from clausebook.summary import Summary


def after_spending(settings: Settings, earlier: Sequence[Summary]) -> Settings:
    """With what some runs have left of the caps."""
    spent = {
        "max_cost": sum(each.cost or 0 for each in earlier),
        "max_tokens": sum(each.prompt_tokens + each.completion_tokens for each in earlier),
    }
    caps = {name: getattr(settings, name) for name in spent}
    return settings.model_copy(update={name: max(0, cap - spent[name]) for name, cap in caps.items() if cap})
