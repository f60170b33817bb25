"""Links each amendment to the contract that it recites. A contract is weighed only if the two share a key."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from clausebook.families.identity import BY_DAY, Identity
from clausebook.families.weighing import Link, weigh

CROWDED = 40
"""A key that more contracts share than this tells nothing, and following it would take quadratic time."""
_SURE_ENOUGH = 0.8
_MOST_PARENTS = 10


def links(
    wanted: Iterable[Identity], among: Iterable[Identity], crowded: Collection[str] = ()
) -> Iterator[Link]:
    """The likeliest parents of each. A parent may be an amendment itself: see `to_bases`.

    `crowded` has the keys that too many contracts share, where `among` is not the whole archive.
    """
    index: dict[str, list[Identity]] = defaultdict(list)
    for each in among:
        for key in each.keys:
            index[key].append(each)
    telling = {key: _telling(sharing) for key, sharing in index.items() if key not in crowded}
    for each in wanted:
        if each.recital is None:
            continue
        if each.linked_to:
            given = {
                other.path
                for key in each.linked_to
                for other in index[key]
                if key in (other.text_sha, other.sha256)
            }
            gone = Link(each.path, None, None, "The file that a person linked it to has changed or gone.")
            yield from [Link(each.path, path, 1.0, "A person linked them.") for path in sorted(given)] or [
                gone
            ]
            continue
        near = {other.path: other for key in each.keys for other in telling.get(key, ())}
        by_more = {
            other.path for key in each.keys if not key.startswith(BY_DAY) for other in telling.get(key, ())
        }
        weighed = [link for path in sorted(by_more) if (link := weigh(each, each.recital, near[path]))]
        if not any(
            (link.confidence or 0) >= _SURE_ENOUGH and near[str(link.parent)].stands_alone for link in weighed
        ):
            weighed += [
                link
                for path in sorted(near.keys() - by_more)
                if (link := weigh(each, each.recital, near[path]))
            ]
        direct = [link for link in weighed if link.parent and near[link.parent].stands_alone]
        # After an assignment or a new name, only an earlier amendment knows the parties by both names.
        chained = [link for link in weighed if link.is_sure and link not in direct]
        best = _best(direct)
        if not any(link.is_sure for link in best):
            best += chained[:_MOST_PARENTS]
        yield from best or [Link(each.path, None, None, "No contract in the workspace matches it.")]


def to_bases(files: Mapping[str, Identity], found: Sequence[Link]) -> list[Link]:
    """Follows each chain to its base. An amendment that leads to several is sure of none."""
    by_path: dict[str, list[Link]] = defaultdict(list)
    for link in found:
        by_path[link.path].append(link)
    resolved = []
    for path, own in by_path.items():
        bases = _bases(path, files, by_path)
        sure = [link for link in bases if link.is_sure]
        bases = sure or bases
        texts = len({files[link.parent].text_sha for link in bases if link.parent})
        if not bases or texts > _MOST_PARENTS:
            absent = next(
                (link.reason for link in own if not link.parent), "No contract in the workspace matches it."
            )
            resolved.append(
                Link(path, None, None, f"{texts} contracts match it equally well." if bases else absent)
            )
        elif texts == 1:
            resolved += bases
        else:
            more = f" {texts} contracts match equally well."
            resolved += [
                replace(
                    link,
                    confidence=round(min(link.confidence or 0, 0.95) / texts, 2),
                    reason=link.reason + more,
                )
                for link in bases
            ]
    return resolved


def _bases(path: str, files: Mapping[str, Identity], by_path: Mapping[str, Sequence[Link]]) -> list[Link]:
    bases: dict[str, Link] = {}
    waiting, seen = [*by_path[path]], {path}
    for link in waiting:
        if link.parent is None:
            continue
        parent, onward = files[link.parent], by_path.get(link.parent, ())
        is_part = parent.amends and any(each.is_sure for each in onward)
        if (parent.stands_alone and not is_part) or (link.confidence == 1 and not is_part):
            if link.parent != path and (
                link.parent not in bases or link.is_sure > bases[link.parent].is_sure
            ):
                bases[link.parent] = link
        elif link.parent not in seen:
            seen.add(link.parent)
            waiting += [
                replace(link, parent=each.parent, confidence=min(link.confidence or 0, each.confidence or 0))
                for each in onward
            ]
    return [bases[parent] for parent in sorted(bases)]


def _telling(sharing: Sequence[Identity]) -> Sequence[Identity]:
    """A contract with a hundred change orders is still found by the key that they all share."""
    if len(sharing) > CROWDED:
        sharing = [each for each in sharing if each.recital is None]
    return sharing if len(sharing) <= CROWDED else ()


def _best(weighed: Sequence[Link]) -> list[Link]:
    most = max((link.confidence or 0 for link in weighed), default=0)
    return [link for link in weighed if link.confidence == most]
