"""Decoders' errors, put into plain words."""

from collections.abc import Iterator
from contextlib import contextmanager

from desktop_app.errors import Unreadable

CUT_SHORT = "The file is cut short. Copy it again from its source."


@contextmanager
def unreadable(reason: str) -> Iterator[None]:
    """Turn any failure into Unreadable.

    Decoders raise nearly every kind of exception on bad data. Their text can quote paths and
    headers, which name patients, so it is dropped, from tracebacks too.
    """
    try:
        yield
    except Unreadable:
        raise
    except MemoryError:
        raise Unreadable("There is not enough memory to read it.") from None
    except FileNotFoundError:
        raise Unreadable("The file is not there. Is its drive plugged in?") from None
    except Exception as error:
        if isinstance(error, OSError) and error.errno and error.filename:
            reason = f"The file cannot be read: {error.strerror}."
        raise Unreadable(reason) from None
