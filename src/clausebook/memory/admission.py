"""The gate on the way in, and what a new entry does to those that are there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from clausebook.memory.glossary import ALIASES, EXACT, NOTES, Aliases
from clausebook.memory.note_parser import matter_of, statement, whole_words
from clausebook.memory.supersession import Relation, gist, relation
from clausebook.search.embedder import Meaning
from clausebook.search.keyword_index import is_chinese, terms
from clausebook.store import memory
from clausebook.store.database import Transaction
from clausebook.store.memory import Author, Entry, Source, Standing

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
    """None if the gate refused it."""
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
    """Also gives the entries of which words could not tell whether they are on the same matter."""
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
    twin = next((old for old in related if same(old, entry)), None)
    bearing = [(old, _bearing(old, entry, aliases)) for old in related if old is not twin]
    replaced = [old for old, how in bearing if how is Relation.REPLACES and _may_replace(entry, old)]
    if twin:
        # Saying it again settles a conflict in its favour.
        twin = merged(twin, entry)
        memory.affirm(tx, twin)
        memory.retire(tx, [old.id for old in replaced], Standing.SUPERSEDED, twin.id)
        return Added(None, f"Entry {twin.id} says this already.", twin, replaced), []
    rivals = [
        old for old, how in bearing if how in (Relation.REPLACES, Relation.UNCLEAR) and old not in replaced
    ]
    if not entry.subject:
        # A doubt about the old value is a doubt about the new one.
        doubted = {id_ for old in replaced for id_ in old.conflicts}
        rivals += [old for old, _ in bearing if old.id in doubted and old not in (*replaced, *rivals)]
    entry = replace(entry, id=memory.next_id(tx), conflicts=tuple(old.id for old in rivals))
    memory.save(tx, [entry])
    memory.retire(tx, [old.id for old in replaced], Standing.SUPERSEDED, entry.id)
    untold = [old for old, how in bearing if how is Relation.UNTOLD and old not in rivals]
    return Added(entry, superseded=replaced, conflicts=rivals), untold[-_MOST_EMBEDDED:]


def on_the_same_matter(
    entry: Entry, others: Sequence[Entry], aliases: Aliases, meaning: Meaning
) -> list[Entry]:
    """An embedder's word is enough to show a conflict, but never to supersede: to it, any two fees are alike."""
    own, *matters = (matter_of(aliases.without(each.party, each.text)) for each in (entry, *others))
    vectors = meaning.embed([own, *matters])
    if vectors is None:
        return []
    return [
        other
        for other, matter, cosine in zip(others, matters, vectors[1:] @ vectors[0], strict=True)
        if cosine >= (_SAME_AS_A_TOPIC if entry.topics or other.topics else _needed(own, matter))
    ]


def _needed(one: str, other: str) -> float:
    """Within one language, two notes on one matter mostly share a word. Across two, they cannot."""
    one_language = any(map(is_chinese, one)) == any(map(is_chinese, other))
    return _SAME_WITHOUT_A_WORD if one_language and {*terms(one)}.isdisjoint(terms(other)) else _SAME_MATTER


def same(old: Entry, new: Entry) -> bool:
    one_subject = new.subject is None or (old.subject or "").lower() == new.subject.lower()
    return one_subject and old.data == new.data and gist(old.text) == gist(new.text)


def merged(kept: Entry, twin: Entry) -> Entry:
    """A repeated entry is as fresh, as sure and as lasting as the best of the two."""
    if kept.author is Author.PERSON and twin.author is Author.MODEL:
        return kept  # A model that repeats what it was shown adds nothing.
    backer = twin if twin.author is Author.PERSON and kept.source is not Source.USER else kept
    return replace(
        kept,
        source=backer.source,
        author=twin.author,
        confidence=max(kept.confidence, twin.confidence),
        importance=max(kept.importance, twin.importance),
        affirmed_at=max(kept.affirmed_at, twin.affirmed_at),
        expires_at=kept.expires_at and twin.expires_at and max(kept.expires_at, twin.expires_at),
    )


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


def _bearing(old: Entry, new: Entry, aliases: Aliases) -> Relation:
    if old.subject and new.subject:
        return Relation.REPLACES if old.subject.lower() == new.subject.lower() else Relation.SEPARATE
    if new.collection != NOTES:
        return Relation.SEPARATE
    return relation(aliases.resolve(old.text), aliases.resolve(new.text))


def _may_replace(new: Entry, old: Entry) -> bool:
    """A guess does not displace what a person said, nor something temporary what will outlast it."""
    outlasted = new.expires_at is not None and old.expires_at is None
    return not outlasted and not (new.author is Author.MODEL and old.author is Author.PERSON)
