"""Keywords that other programs have written into a picture, or beside it."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image, IptcImagePlugin

from desktop_app.errors import SlidekinError, Unreadable
from desktop_app.imaging.companions import sidecars
from desktop_app.imaging.failures import unreadable
from desktop_app.imaging.formats import PHOTO_SUFFIXES, TIFF_SUFFIXES, suffix_of
from desktop_app.imaging.photo import open_header

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

Keyword = tuple[str, ...]

MAX_XMP_BYTES = 16_000_000

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_FLAT = "{http://purl.org/dc/elements/1.1/}subject"
_LIGHTROOM = "{http://ns.adobe.com/lightroom/1.0/}hierarchicalSubject"
_DIGIKAM = "{http://www.digikam.org/ns/1.0/}TagsList"
_WINDOWS = (
    "{http://ns.microsoft.com/photo/1.0/}LastKeywordXMP",
    "{http://ns.microsoft.com/photo/1.0}LastKeywordXMP",
)
# Under these, programs keep notes for themselves, such as darktable|format|jpg.
_INTERNAL = ("darktable", "_digikam_internal_tags_")
_MENTIONS_KEYWORDS = re.compile(rb"ubject|TagsList|LastKeywordXMP")
_IPTC_KEYWORDS, _IPTC_CHARACTER_SET, _IPTC_UTF8 = (2, 25), (1, 90), b"\x1b%G"
_IPTC_LONGEST = 64
_MOST_SLASHES = 8


def read_keywords(path: Path) -> list[Keyword]:
    """Each keyword once, as its names from the root down. A bad sidecar raises SlidekinError."""
    packet, iptc = _embedded(path)
    packets = [_parse_sidecar(sidecar) for sidecar in sidecars(path)]
    if _MENTIONS_KEYWORDS.search(packet):
        # Unlike a sidecar, this is nothing that the user could mend.
        with suppress(SlidekinError):
            packets.append(_parse(packet.strip(b"\0 \r\n\t")))
    nested = [keyword for root in packets for keyword in _nested(root)]
    flat = [text for root in packets for text in _values(root, _FLAT)]
    # Programs repeat each level of a nested keyword as a flat one.
    names = {name.casefold() for keyword in nested for name in keyword}
    outlines = {_outline(name) for name in chain(flat, *nested)}
    flat += [text for text in iptc if not _is_poor_copy(text, outlines)]
    found = nested + [_split(text, "|") for text in flat if text.casefold() not in names]
    return _distinct(found)


def _embedded(path: Path) -> tuple[bytes, list[str]]:
    if suffix_of(path.name) not in PHOTO_SUFFIXES | TIFF_SUFFIXES:
        return b"", []
    # A file that cannot be read is reported when it is opened as a picture.
    with suppress(Unreadable), unreadable(""), open_header(path) as image:
        packet = image.info.get("xmp") or b""
        return packet.encode() if isinstance(packet, str) else bytes(packet), _iptc(image)
    return b"", []


def _iptc(image: Image.Image) -> list[str]:
    fields = {}
    with suppress(Unreadable), unreadable(""):
        fields = IptcImagePlugin.getiptcinfo(image) or {}  # type: ignore[arg-type]
    values = fields.get(_IPTC_KEYWORDS) or []
    encoding = "utf-8" if fields.get(_IPTC_CHARACTER_SET) == _IPTC_UTF8 else "cp1252"
    values = [values] if isinstance(values, bytes) else values
    return [value.decode(encoding, "ignore").strip("\0 ") for value in values if value]


def _is_poor_copy(iptc: str, outlines: set[str]) -> bool:
    """IPTC cuts long keywords short, and garbles letters outside ASCII."""
    outline = _outline(iptc)
    if len(iptc.encode()) > _IPTC_LONGEST - 4:
        return any(other.startswith(outline) for other in outlines)
    return outline in outlines


def _outline(text: str) -> str:
    return re.sub(r"(?:[^ -~]|\?)+", "?", text)


def _parse_sidecar(sidecar: Path) -> "Element":
    try:
        with sidecar.open("rb") as file:
            return _parse(file.read(MAX_XMP_BYTES + 1))
    except OSError as error:
        cause = f"it cannot be opened ({error.strerror})"
    except SlidekinError as error:
        cause = str(error)
    raise SlidekinError(f"No keywords were read from {sidecar.name}: {cause}.")


def _parse(packet: bytes) -> "Element":
    from defusedxml import DefusedXmlException, ElementTree

    if not packet:
        raise SlidekinError("it is empty")
    if len(packet) > MAX_XMP_BYTES:
        raise SlidekinError(f"it is over the limit of {MAX_XMP_BYTES // 10**6} MB")
    try:
        return ElementTree.fromstring(packet.strip())
    except DefusedXmlException:
        raise SlidekinError("it defines XML entities, which XMP does not allow") from None
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise SlidekinError(f"it is not valid XML in UTF-8 ({error})") from None


def _nested(root: "Element") -> list[Keyword]:
    keywords = [_split(text, "|") for text in _values(root, _LIGHTROOM)]
    # A slash may be part of a name, as in CK5/6. Lightroom's field, if there, settles that.
    settled = {"/".join(keyword) for keyword in keywords}
    plain = set(_values(root, _FLAT))
    for field in (_DIGIKAM, *_WINDOWS):
        keywords += [
            _split_path(text, plain) for text in _values(root, field) if text not in settled
        ]
    return keywords


def _split_path(text: str, flat: set[str]) -> Keyword:
    """Split at slashes, but for those within a last name that the flat keywords give whole."""
    starts = [0, *(slash.end() for slash in re.finditer("/", text))]
    leaf = next((text[start:] for start in starts[-_MOST_SLASHES:] if text[start:] in flat), "")
    return _split(text.removesuffix(leaf), "/") + _split(leaf, "|")


def _values(root: "Element", field: str) -> list[str]:
    texts: list[str | None] = []
    for description in root.iter(_RDF + "Description"):
        texts.append(description.get(field))
        for element in description.findall(field):
            texts += [element.text, *(item.text for item in element.iter(_RDF + "li"))]
    return [text.strip() for text in texts if text and text.strip()]


def _split(text: str, separator: str) -> Keyword:
    return tuple(name.strip() for name in text.split(separator) if name.strip())


def _distinct(keywords: Iterable[Keyword]) -> list[Keyword]:
    """Without repeats, parents that a child implies, and programs' own notes."""
    unique: dict[Keyword, Keyword] = {}
    for keyword in filter(None, keywords):
        unique.setdefault(tuple(name.casefold() for name in keyword), keyword)
    ordered = sorted(unique)
    parents = {a for a, b in pairwise(ordered) if b[: len(a)] == a}
    return [
        keyword
        for key, keyword in unique.items()
        if key not in parents and not (len(key) > 1 and key[0] in _INTERNAL)
    ]
