"""What a write touched, so that views and models refresh only what they must."""

from enum import Flag, auto


class Change(Flag):
    NOTHING = 0
    # Items came, went or changed: their files, status, case, pixel size or privacy.
    ITEMS = auto()
    # Tags were put on, taken off or rejected.
    MARKS = auto()
    # The vocabulary itself: names, nesting, colours.
    TAGS = auto()
    REGIONS = auto()
    NOTES = auto()
    ALBUMS = auto()
    SETTINGS = auto()


TEACHES = Change.ITEMS | Change.MARKS | Change.TAGS | Change.REGIONS
