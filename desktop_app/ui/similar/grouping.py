"""Results in groups, so that no one case or slide fills the pane."""

from dataclasses import dataclass, field

from desktop_app.catalog.items import Item
from desktop_app.library.finding import Answer
from desktop_app.library.pictures import Spot


@dataclass
class Group:
    # The item that names it, by its case or else by its own name. None for images with no case.
    named_by: Item | None
    own_case: bool
    spots: list[Spot] = field(default_factory=list)

    @property
    def key(self) -> tuple[int | None, int | None]:
        return _key(self.named_by)


def grouped(answer: Answer, items: dict[int, Item]) -> list[Group]:
    """In order of their best results, but the query's own case last: it teaches nothing new."""
    groups: dict[tuple[int | None, int | None], Group] = {}
    for hit in answer.hits:
        item = items[hit.item]
        named_by = item if item.case_id or hit.rect else None
        group = groups.setdefault(_key(named_by), Group(named_by, item.case_id in answer.cases))
        group.spots.append(Spot(hit.item, hit.rect))
    return sorted(groups.values(), key=lambda group: group.own_case)


def _key(item: Item | None) -> tuple[int | None, int | None]:
    if item is None:
        return None, None
    return (item.case_id, None) if item.case_id else (None, item.id)
