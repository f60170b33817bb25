"""Stable hashes, from which every checkpoint key is made."""

import hashlib
import json

from clausebook.facts import Json


def digest(*parts: Json) -> str:
    return text_digest(json.dumps(parts, sort_keys=True, separators=(",", ":")))


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()
