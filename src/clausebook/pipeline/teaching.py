"""Keeps memory's examples in step with the corrections."""

from clausebook.settings import Settings
from clausebook.store.corrections import Correction
from clausebook.store.database import Database


def reteach(database: Database, settings: Settings, correction: Correction) -> None:
    pass
