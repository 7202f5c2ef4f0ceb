"""Which files can be items, going by their names."""

PHOTO_SUFFIXES = frozenset(
    {
        *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".avif", ".bmp"),
        *(".jp2", ".j2k", ".jpx", ".jpf", ".j2c", ".heic", ".heif", ".hif"),
    }
)
TIFF_SUFFIXES = frozenset({".tif", ".tiff", ".btf", ".tf2", ".tf8", ".qptiff"})
OPENSLIDE_FORMATS = {
    ".svs": "Aperio SVS",
    ".ndpi": "Hamamatsu NDPI",
    ".vms": "Hamamatsu VMS",
    ".vmu": "Hamamatsu VMU",
    ".mrxs": "3DHISTECH MRXS",
    ".scn": "Leica SCN",
    ".bif": "Ventana BIF",
    ".svslide": "Sakura",
    ".avs": "ARGOS",
    ".dcm": "DICOM",
}
SLIDEIO_FORMATS = {".czi": "Zeiss CZI", ".vsi": "Olympus VSI"}
# Listed with a reason, so that nobody takes them to have been searched.
UNSUPPORTED_FORMATS = {
    ".isyntax": "Philips iSyntax",
    ".i2syntax": "Philips iSyntax",
    ".kfb": "KFBIO KFB",
    ".sdpc": "Sqray SDPC",
    ".mdsx": "Motic MDSX",
    ".nd2": "Nikon ND2",
    ".lif": "Leica LIF",
    ".oir": "Olympus OIR",
    ".zvi": "Zeiss ZVI",
}
SUFFIXES = PHOTO_SUFFIXES.union(
    TIFF_SUFFIXES, OPENSLIDE_FORMATS, SLIDEIO_FORMATS, UNSUPPORTED_FORMATS
)


def suffix_of(name: str) -> str:
    return name[name.rfind(".") :].lower()
