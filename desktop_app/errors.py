"""The failures that are meant for the user's eyes."""


class SlidekinError(Exception):
    """One plain line: what went wrong, and what to do about it."""


class Unreadable(SlidekinError):
    """A file, or a part of one, gives no pixels. The message is the reason, without the path."""
