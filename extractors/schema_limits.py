"""The limits of a user's schema. One that is past them is refused before either engine is asked anything."""

from collections.abc import Iterator
from itertools import count

from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from clausebook.errors import UsageError
from clausebook.extractors import schema_types
from clausebook.extractors.engine import Field
from clausebook.facts import Json

MOST_LEVELS = 16
"""Of objects and lists inside each other, the record itself included."""
MOST_PARTS = 20_000
_LONGEST_CHAIN = 16
"""Of references and combinators that all describe one value."""
_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")
_OF_THE_SAME_VALUE = {
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "then",
    "else",
    "dependentSchemas",
    "dependencies",
}


def check_references(root: dict[str, Json]) -> None:
    """A reference may lead back to itself only through a member or an item. Otherwise validation never ends."""
    resolver = Registry().resolver_with_root(DRAFT202012.create_resource(root))
    lengths: dict[int, int] = {}
    waiting: list[Json] = [root]

    def chain_from(schema: Json, within: tuple[int, ...], last_reference: str) -> int:
        if not isinstance(schema, dict):
            return 0
        if id(schema) in within:
            raise UsageError(
                f'"$ref": "{last_reference}" leads back to itself with no property or item in between, '
                "so no value can be checked against it. Take that cycle out"
            )
        if id(schema) not in lengths and len(within) <= _LONGEST_CHAIN:
            steps = [(part, last_reference) for part in _parts(schema, same_value=True)]
            for reference in (schema[word] for word in _REFERENCES if isinstance(schema.get(word), str)):
                try:
                    steps.append((resolver.lookup(reference).contents, reference))
                except (Unresolvable, ValueError):
                    raise UsageError(
                        f'"$ref": "{reference}" does not point to a place in this file'
                    ) from None
            further = [chain_from(part, (*within, id(schema)), by) for part, by in steps]
            lengths[id(schema)] = 1 + max(further) if further else 0
            waiting.extend(_parts(schema, same_value=False))
        if len(within) + lengths.get(id(schema), 0) > _LONGEST_CHAIN:
            raise UsageError(
                f"more than {_LONGEST_CHAIN} of $ref, allOf, anyOf and the like stand inside each other "
                "for one value. Make it flatter"
            )
        return lengths[id(schema)]

    while waiting:
        chain_from(waiting.pop(), (), "#")


def check_size(fields: tuple[Field, ...]) -> None:
    """Counts the parts as an engine meets them: once for each form that the value around them may take."""
    parts = count(1)

    def visit(schema: Json, level: int, field: str) -> None:
        for form in schema_types.value_branches(schema):
            if next(parts) > MOST_PARTS:
                raise UsageError(f"its references and alternatives expand to more than {MOST_PARTS:,} parts")
            inner = [*_parts(form, same_value=False)]
            if inner and level > MOST_LEVELS:
                raise UsageError(
                    f'"{field}" has objects and lists more than {MOST_LEVELS} levels deep. Make it flatter'
                )
            for part in inner:
                visit(part, level + 1, field)

    for field in fields:
        visit(field.definition, 2, field.name)


def _parts(schema: schema_types.Shape, same_value: bool) -> Iterator[Json]:
    """The subschemas that describe the same value, or else those of its members and items."""
    found: list[Json] = []
    chosen = {
        keyword: value
        for keyword, value in schema.items()
        if (keyword in _OF_THE_SAME_VALUE) == same_value and keyword not in ("$defs", "definitions")
    }
    schema_types.map_subschemas(chosen, found.append)
    return (part for part in found if isinstance(part, dict))
