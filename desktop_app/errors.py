"""The failures that are meant for the user's eyes."""


class SlidekinError(Exception):
    """One plain line: what went wrong, and what to do about it."""


class Unreadable(SlidekinError):
    """A file, or a part of one, gives no pixels. The message is the reason, without the path."""


class NotSetUp(SlidekinError):
    """Made from a cause and advice for the command line. The window has buttons for the advice."""

    def __str__(self) -> str:
        return " ".join(self.args)

    @property
    def cause(self) -> str:
        return self.args[0]
