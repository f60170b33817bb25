"""The local models that Clausebook uses, and what each is for."""

from dataclasses import dataclass
from enum import Enum
from pathlib import Path

WORDS = "words"
"""The setting that asks for no model at all."""


class Output(Enum):
    VECTOR = "vector"
    """A vector for a text."""
    CLASSES = "classes"
    """Scores for a pair of texts."""
    SPAN = "span"
    """Where in a passage a question's answer starts and ends."""


@dataclass(frozen=True)
class Model:
    name: str
    """Its name on the Hugging Face hub, or its folder."""
    purpose: str
    output: Output
    licence: str

    def __str__(self) -> str:
        return f"{self.purpose} model {self.name}"


EMBEDDER = Model(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "embedding", Output.VECTOR, "Apache-2.0"
)
RELEVANCE = Model("cross-encoder/ms-marco-MiniLM-L6-v2", "relevance", Output.CLASSES, "Apache-2.0")
ANSWERS = Model("deepset/tinyroberta-squad2", "question-answering", Output.SPAN, "CC BY 4.0")
ENTAILMENT = Model("cross-encoder/nli-MiniLM2-L6-H768", "entailment", Output.CLASSES, "Apache-2.0")
"""Its classes are contradiction, entailment and neither, in that order."""

MODELS = (EMBEDDER, RELEVANCE, ANSWERS, ENTAILMENT)


def models_folder(setting: str | None) -> Path | None:
    """The folder that the `local_models` setting names, if it names one."""
    return Path(setting).expanduser() if setting and setting != WORDS else None
