"""Which labelled documents are set aside: never read or tuned on, only reported on."""

import hashlib
from pathlib import PurePath


def set_aside(file: str) -> bool:
    """True for a third of all names. The stem decides, so a contract's PDF and text fall together."""
    return int(hashlib.sha256(PurePath(file).stem.encode()).hexdigest(), 16) % 3 == 0
