import struct

import pytest
from PIL import Image, PngImagePlugin

from desktop_app.errors import SlidekinError
from desktop_app.imaging.keywords import read_keywords
from tests.slide_files import encoded, tissue


def xmp(container="Bag", **fields):
    lists = "".join(
        f"<{name}><rdf:{container}>"
        + "".join(f"<rdf:li>{value}</rdf:li>" for value in values)
        + f"</rdf:{container}></{name}>"
        for name, values in ((name.replace("_", ":"), values) for name, values in fields.items())
    )
    return f"""<?xpacket begin="\ufeff"?><x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/"
 xmlns:lr="http://ns.adobe.com/lightroom/1.0/" xmlns:digiKam="http://www.digikam.org/ns/1.0/">
{lists}</rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>""".encode()


def write_jpeg(path, packet=b"", iptc=(), utf8=False):
    def segment(marker, data):
        return marker + struct.pack(">H", len(data) + 2) + data

    records = b"\x1c\x01\x5a\0\x03\x1b%G" if utf8 else b""
    records += b"".join(b"\x1c\x02\x19" + struct.pack(">H", len(word)) + word for word in iptc)
    resource = b"Photoshop 3.0\x008BIM\x04\x04\0\0" + struct.pack(">I", len(records)) + records
    extra = segment(b"\xff\xed", resource)
    extra += segment(b"\xff\xe1", b"http://ns.adobe.com/xap/1.0/\0" + packet)
    plain = encoded(tissue(8, 8))
    path.write_bytes(plain[:2] + extra + plain[2:])
    return path


@pytest.mark.parametrize("container", ["Bag", "Seq"])
@pytest.mark.parametrize("sidecar", ["a.svs.xmp", "a.xmp", "a.XMP"])
def test_a_tree_is_one_nested_keyword_with_no_flat_copies(tmp_path, container, sidecar):
    packet = xmp(
        container,
        lr_hierarchicalSubject=["organ|kidney|2024", "organ|kidney", "darktable|format|jpg"],
        dc_subject=["organ", "kidney", "2024", "darktable", "format", "jpg"],
    )
    (tmp_path / sidecar).write_bytes(packet)
    assert read_keywords(tmp_path / "a.svs") == [("organ", "kidney", "2024")]


def test_nested_flat_and_iptc_keywords_all_arrive_once(tmp_path):
    packet = xmp(lr_hierarchicalSubject=["stain|PAS"], dc_subject=["teaching", "H&amp;E"])
    path = write_jpeg(tmp_path / "a.jpg", packet, [b"biopsy", b"Teaching", b"PAS"])
    assert read_keywords(path) == [("stain", "PAS"), ("teaching",), ("H&E",), ("biopsy",)]


@pytest.mark.parametrize(
    "others", [{"lr_hierarchicalSubject": ["stain|CK5/6"]}, {"dc_subject": ["CK5/6"]}]
)
def test_a_slash_within_a_name_does_not_nest(tmp_path, others):
    path = write_jpeg(tmp_path / "a.jpg", xmp(digiKam_TagsList=["stain/CK5/6"], **others))
    assert read_keywords(path) == [("stain", "CK5/6")]


@pytest.mark.parametrize("suffix", ["png", "tif", "webp", "avif"])
def test_xmp_is_read_from_every_format_that_embeds_it(tmp_path, suffix):
    packet = xmp(dc_subject=["病理"])
    text = PngImagePlugin.PngInfo()
    text.add_itxt("XML:com.adobe.xmp", packet.decode())
    path = tmp_path / f"a.{suffix}"
    Image.fromarray(tissue(16, 16)).save(path, xmp=packet, pnginfo=text, tiffinfo={700: packet})
    assert read_keywords(path) == [("病理",)]


@pytest.mark.parametrize("utf8", [True, False])
def test_iptc_is_decoded_as_it_declares(tmp_path, utf8):
    word = "côlon".encode("utf-8" if utf8 else "cp1252")
    assert read_keywords(write_jpeg(tmp_path / "a.jpg", iptc=[word], utf8=utf8)) == [("côlon",)]


def test_iptc_copies_that_are_cut_or_garbled_add_nothing(tmp_path):
    names = ["long " * 20 + "name", "病理", "côlon"]
    copies = [names[0].encode()[:64], b"??", names[2].encode()]
    path = write_jpeg(tmp_path / "a.jpg", xmp(dc_subject=names), copies)
    assert read_keywords(path) == [(name,) for name in names]


def test_files_without_keywords_give_none(tmp_path):
    (tmp_path / "damaged.jpg").write_bytes(b"nonsense")
    assert read_keywords(tmp_path / "damaged.jpg") == []
    assert read_keywords(write_jpeg(tmp_path / "a.jpg", xmp(dc_subject=[" "]))) == []


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (xmp(dc_subject=["H&E"]), "not valid XML.*line 5"),
        (xmp(dc_subject=["a"])[:-60], "not valid XML"),
        (b'<!DOCTYPE x [<!ENTITY a "aaaa">]><x>&a;</x>', "entities"),
        (b"", "empty"),
    ],
    ids=["ampersand", "truncated", "entities", "empty"],
)
def test_a_bad_sidecar_is_named_with_the_cause(tmp_path, contents, cause):
    (tmp_path / "a.xmp").write_bytes(contents)
    with pytest.raises(SlidekinError, match=rf"a\.xmp.*{cause}"):
        read_keywords(tmp_path / "a.jpg")
