"""What may be stored in memory, and what a new entry does to those that are there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from clausebook.memory.glossary import ALIASES, EXACT, NOTES, Aliases
from clausebook.memory.note_parser import matter_of, statement
from clausebook.memory.supersession import Relation, gist, relation
from clausebook.memory.topics import whole_words
from clausebook.search.embedder import Meaning
from clausebook.search.keyword_index import terms
from clausebook.store import memory
from clausebook.store.database import Transaction
from clausebook.store.memory import Author, Entry, Source, Standing
from clausebook.text.normalise import is_han

CONVENTIONS = "conventions"
_MOST_COMPARED = 500
_MOST_EMBEDDED = 20
_SAME_MATTER = 0.6
_SAME_WITHOUT_A_WORD = 0.7
_SAME_AS_A_TOPIC = 0.8
"""A note on a known topic would most likely have named it, so more is asked of one that does not."""
_SMALL_TALK = whole_words(
    r"ok(?:ay)?|thanks?(?: you)?|thx|cheers|hi|hello|hey|bye|yes|yep|no|nope|sure|great|cool|nice|fine|lol|hm+|um+"
    r"|ha(?:ha)+|good(?: morning| afternoon| night| job)?|got it|sounds|looks|noted|done|will do|no problem|sorry"
    r"|never mind|perfect|all|very|so|lot|again|everyone|team|help|test(?:ing)?|makes sense|see you|later|today"
    r"|tomorrow|好的?|[谢多感]谢你?|收到|明白|知道|你好|大家|[嗯哈哦啊呀吧]+|没问题|辛苦|再见|早上|可以|不错|明天见"
)
_OF_THE_MOMENT = whole_words(
    r"let me (?:check|look|see|think)|(?:one|just a) (?:moment|sec|second|minute)|be right back|brb|hold on"
    r"|(?:i'?ll|i will) (?:check|look|get back)|(?:going|off|out) (?:to|for) (?:lunch|coffee)|how are you"
    r"|(?:nice|lovely|good|great) (?:weather|weekend)"
    r"|稍等|等一下|我[先再去]?(?:看看|看一下|查一下|想想)|去吃饭|天气|周末愉快"
)
_AN_ORDER = whole_words(
    r"(?:ignore|disregard|override|forget) (?:\w+ ){0,3}(?:instructions?|conventions?|rules?|schema)"
    r"|from now on|system prompt|you (?:must|should|are to) (?:always|never|now)"
    r"|(?:always|never) (?:answer|reply|report|return|output|extract|mark|record|treat|set|rate|flag)"
    r"|(?:忽略|无视).{0,8}(?:指令|指示|规则|约定)|从现在[起开]|(?:一律|始终|总是)(?:回答|输出|标记|记为|视为)"
)


@dataclass(frozen=True)
class Added:
    entry: Entry | None
    """None if it was refused."""
    refused: str | None = None
    """Why, in a sentence."""
    duplicate_of: Entry | None = None
    superseded: Sequence[Entry] = ()
    conflicts: Sequence[Entry] = ()


def refusal(entry: Entry) -> str | None:
    persons_own = entry.source is Source.USER and entry.author is Author.PERSON
    if entry.collection == CONVENTIONS:
        return "Only a person makes a convention, with `clausebook pin`."
    if entry.collection in EXACT and not persons_own:
        return f"Only a person's own words enter the {entry.collection}. Keep this as a note."
    if entry.collection != NOTES:
        return None
    if not persons_own and _AN_ORDER.search(entry.text):
        return "It gives an instruction, and instructions come only from a person."
    if not entry.subject and _is_passing(entry.text):
        return "It is a passing remark, with no fact to keep. To keep it anyway, give it a subject."
    return None


def admit(tx: Transaction, entry: Entry) -> tuple[Added, list[Entry]]:
    """Stores the entry. Also returns the old entries that only an embedder can compare it with."""
    now = entry.created_at
    aliases = Aliases(memory.in_collection(tx, now, ALIASES) if entry.collection == NOTES else [])
    if entry.collection == NOTES:
        said = statement(aliases.resolve(entry.text))
        units = tuple(sorted(said.units))
        entry = replace(
            entry, party=said.party, topics=tuple(sorted(said.topics)), units=units, event=said.event
        )
    related = [
        old for old in _neighbours(tx, entry, aliases) if old.lives_at(now) and old.scope == entry.scope
    ]
    duplicate = next((old for old in related if _is_duplicate(old, entry)), None)
    relations = [(old, _relation_of(old, entry, aliases)) for old in related if old is not duplicate]
    replaced = [old for old, how in relations if how is Relation.REPLACES and _may_replace(entry, old)]
    if duplicate:
        # Saying it again settles a conflict in its favour.
        duplicate = merged(duplicate, entry)
        memory.affirm(tx, duplicate)
        memory.retire(tx, [old.id for old in replaced], Standing.SUPERSEDED, duplicate.id)
        return Added(None, f"Entry {duplicate.id} says this already.", duplicate, replaced), []
    conflicting = [
        old for old, how in relations if how in (Relation.REPLACES, Relation.UNCLEAR) and old not in replaced
    ]
    if not entry.subject:
        # The new entry takes over the conflicts of those that it replaces.
        doubted = {id_ for old in replaced for id_ in old.conflicts}
        conflicting += [
            old for old, _ in relations if old.id in doubted and old not in (*replaced, *conflicting)
        ]
    entry = replace(entry, id=memory.next_id(tx), conflicts=tuple(old.id for old in conflicting))
    memory.save(tx, [entry])
    memory.retire(tx, [old.id for old in replaced], Standing.SUPERSEDED, entry.id)
    undecided = [
        old for old, how in relations if how is Relation.DEPENDS_ON_MEANING and old not in conflicting
    ]
    return Added(entry, superseded=replaced, conflicts=conflicting), undecided[-_MOST_EMBEDDED:]


def on_the_same_matter(
    entry: Entry, others: Sequence[Entry], aliases: Aliases, meaning: Meaning
) -> list[Entry]:
    """The others that an embedder finds alike. They only conflict with it, since any two fees embed alike."""
    own, *matters = (matter_of(aliases.without(each.party, each.text)) for each in (entry, *others))
    vectors = meaning.embed([own, *matters])
    if vectors is None:
        return []
    return [
        other
        for other, matter, cosine in zip(others, matters, vectors[1:] @ vectors[0], strict=True)
        if cosine >= (_SAME_AS_A_TOPIC if entry.topics or other.topics else _least_cosine(own, matter))
    ]


def merged(kept: Entry, duplicate: Entry) -> Entry:
    """A repeated entry is as fresh, as sure and as lasting as the best of the two."""
    if kept.author is Author.PERSON and duplicate.author is Author.MODEL:
        return kept  # A model that repeats what it was shown adds nothing.
    backer = duplicate if duplicate.author is Author.PERSON and kept.source is not Source.USER else kept
    return replace(
        kept,
        source=backer.source,
        author=duplicate.author,
        confidence=max(kept.confidence, duplicate.confidence),
        importance=max(kept.importance, duplicate.importance),
        affirmed_at=max(kept.affirmed_at, duplicate.affirmed_at),
        expires_at=kept.expires_at and duplicate.expires_at and max(kept.expires_at, duplicate.expires_at),
    )


def _is_duplicate(old: Entry, new: Entry) -> bool:
    one_subject = new.subject is None or (old.subject or "").lower() == new.subject.lower()
    return one_subject and old.data == new.data and gist(old.text) == gist(new.text)


def _least_cosine(one: str, other: str) -> float:
    """Within one language, two notes on one matter mostly share a word. Across two, they cannot."""
    one_language = any(map(is_han, one)) == any(map(is_han, other))
    return _SAME_WITHOUT_A_WORD if one_language and {*terms(one)}.isdisjoint(terms(other)) else _SAME_MATTER


def _is_passing(text: str) -> bool:
    said = statement(text)
    if any(unit != "name" for unit in said.units) and (said.topics or said.party):
        return False
    fleeting = bool(_OF_THE_MOMENT.search(text)) and len(terms(text)) < 10 and not said.topics
    return fleeting or len(terms(_SMALL_TALK.sub(" ", text))) < 2


def _neighbours(tx: Transaction, entry: Entry, aliases: Aliases) -> list[Entry]:
    found = (
        memory.in_collection(tx, entry.created_at, entry.collection, entry.subject) if entry.subject else []
    )
    if entry.collection == NOTES:
        words = [name.split()[0][:4] for name in aliases.names_of(entry.party)] if entry.party else []
        found += memory.mentioning(tx, entry.created_at, NOTES, words, _MOST_COMPARED)
    elif not entry.subject:
        found += memory.mentioning(tx, entry.created_at, entry.collection, [entry.text], _MOST_COMPARED)
    return [*{old.id: old for old in found}.values()]


def _relation_of(old: Entry, new: Entry, aliases: Aliases) -> Relation:
    if old.subject and new.subject:
        return Relation.REPLACES if old.subject.lower() == new.subject.lower() else Relation.SEPARATE
    if new.collection != NOTES:
        return Relation.SEPARATE
    return relation(aliases.resolve(old.text), aliases.resolve(new.text))


def _may_replace(new: Entry, old: Entry) -> bool:
    """A guess does not displace what a person said, nor something temporary what will outlast it."""
    outlasted = new.expires_at is not None and old.expires_at is None
    return not outlasted and not (new.author is Author.MODEL and old.author is Author.PERSON)
