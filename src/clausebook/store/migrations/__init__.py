"""The private database's format. Once released, a migration is never edited: add the next one."""

from importlib import resources

_FILES = [file for file in resources.files(__name__).iterdir() if file.name.endswith(".sql")]

MIGRATIONS = tuple(file.read_text("utf-8") for file in sorted(_FILES, key=lambda file: file.name))
FORMAT_VERSION = len(MIGRATIONS)
