"""How names are tidied, compared and ordered."""

import json
import re
import unicodedata
from collections.abc import Iterable

# For `WHERE id IN {EACH}`, with `each(ids)` as its value: one statement for any number of ids.
EACH = "(SELECT value FROM json_each(?))"
# Control codes, and the zero-width space and byte-order mark that come with pasted text.
_UNSEEN = dict.fromkeys(range(32), " ") | {0x200B: "", 0xFEFF: ""}


def each(ids: Iterable[int]) -> str:
    return json.dumps([int(number) for number in ids])


def tidy(text: str) -> str:
    """One line, in composed form, with single spaces. Bytes that were not text become `?`."""
    text = text.encode(errors="replace").decode().translate(_UNSEEN)
    return " ".join(unicodedata.normalize("NFC", text).split())


def fold(text: str) -> str:
    """The same for texts that differ only in letter case, Unicode form or spacing."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", tidy(text)).casefold())


def natural(text: str) -> str:
    """A sort key that puts `field 2` before `field 10`."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(12), fold(text))
