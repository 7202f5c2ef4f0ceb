"""Small synthetic slides in scanners' real formats."""

import io
import struct

import numpy as np
import tifffile
from PIL import Image

PINK = (225, 130, 190)
MAGENTA = (255, 0, 255)
SECRET = "FAKE-PATIENT-123"


def flat(colour, width, height):
    return np.full((height, width, 3), colour, np.uint8)


def tissue(width, height, colour=PINK, contrast=25, seed=0):
    """Mottled, with patches of eight pixels, so that it still looks grainy from afar."""
    mottle = np.random.default_rng(seed).normal(0, contrast, (height // 8 + 1, width // 8 + 1, 1))
    mottle = mottle.repeat(8, axis=0).repeat(8, axis=1)[:height, :width]
    return (colour + mottle).clip(0, 255).astype(np.uint8)


def encoded(pixels, format="JPEG"):
    saved = io.BytesIO()
    Image.fromarray(pixels).save(saved, format, quality=95)
    return saved.getvalue()


def write_svs(path, pixels, mpp=0.5, profile=None):
    """Two levels, a magenta label and macro, and a patient's name in the header."""
    header = "Aperio Image Library\n{}|Patient = " + SECRET + (f"|MPP = {mpp}" if mpp else "")
    tiled = {"tile": (256, 256), "compression": "jpeg", "compressionargs": {"level": 95}}
    with tifffile.TiffWriter(path) as tiff:

        def add(image, name, **options):
            tiff.write(image, description=header.format(name), metadata=None, **options)

        add(pixels, "", iccprofile=profile, **tiled)
        add(pixels[::8, ::8], "")
        add(np.asarray(Image.fromarray(pixels).reduce(4)), "", **tiled)
        add(flat(MAGENTA, 60, 50), "label 60x50", subfiletype=1)
        add(flat(MAGENTA, 120, 40), "macro 120x40", subfiletype=9)
    return path


def write_pyramid(path, pixels, **options):
    """A plain tiled TIFF of two levels."""
    with tifffile.TiffWriter(path) as tiff:
        tiff.write(pixels, tile=(64, 64), metadata=None, **options)
        tiff.write(pixels[::2, ::2], tile=(64, 64), subfiletype=1, metadata=None, **options)
    return path


def zero_tile(path, index, page=0):
    with tifffile.TiffFile(path) as tiff:
        offset, length = tiff.pages[page].dataoffsets[index], tiff.pages[page].databytecounts[index]
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(bytes(length))


def write_mrxs(path, tiles, columns, rows, side=250):
    """`tiles` maps (column, row) to pixels. The rest of the canvas was never scanned."""
    path.write_bytes(encoded(flat(MAGENTA, 40, 30)))
    folder = path.with_suffix("")
    folder.mkdir()
    settings = {
        "GENERAL": f"SLIDE_VERSION=01.03;SLIDE_ID=id;IMAGENUMBER_X={columns};IMAGENUMBER_Y={rows};"
        "OBJECTIVE_MAGNIFICATION=20;CameraImageDivisionsPerSide=1",
        "HIERARCHICAL": "INDEXFILE=Index.dat;HIER_COUNT=1;HIER_0_NAME=Slide zoom level;"
        "HIER_0_COUNT=1;HIER_0_VAL_0_SECTION=LEVEL;NONHIER_COUNT=1;NONHIER_0_NAME=Unused;"
        "NONHIER_0_COUNT=1",
        "DATAFILE": "FILE_COUNT=1;FILE_0=Data0000.dat",
        "LEVEL": "IMAGE_CONCAT_FACTOR=0;OVERLAP_X=0;OVERLAP_Y=0;MICROMETER_PER_PIXEL_X=0.5;"
        "MICROMETER_PER_PIXEL_Y=0.5;IMAGE_FORMAT=JPEG;IMAGE_FILL_COLOR_BGR=16777215;"
        f"DIGITIZER_WIDTH={side};DIGITIZER_HEIGHT={side}",
    }
    text = "".join(f"[{section}];{keys};" for section, keys in settings.items())
    (folder / "Slidedat.ini").write_text(text.replace(";", "\n"))
    data, entries = b"", []
    for (column, row), pixels in tiles.items():
        tile = encoded(pixels)
        entries += [row * columns + column, len(data), len(tile), 0]
        data += tile
    (folder / "Data0000.dat").write_bytes(data)
    # After the version and id: two roots, the level's pointer, an empty page, and the tiles' page.
    numbers = [15, 0, 19, 0, 27, len(tiles), 0, *entries]
    (folder / "Index.dat").write_bytes(b"01.02id" + struct.pack(f"<{len(numbers)}i", *numbers))
    return path


def write_dicom_series(folder, names, colour=PINK):
    """Three levels, of 128, 64 and 32 pixels, and a magenta label, under the four `names`."""
    from pydicom import Dataset, FileMetaDataset, uid

    series = uid.generate_uid(entropy_srcs=list(names))
    images = [("VOLUME", flat(colour, side, side)) for side in (128, 64, 32)]
    images.append(("LABEL", flat(MAGENTA, 200, 200)))
    for name, (flavour, pixels) in zip(names, images, strict=True):
        file = Dataset()
        file.file_meta = FileMetaDataset()
        file.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
        file.SOPClassUID = uid.VLWholeSlideMicroscopyImageStorage
        file.SOPInstanceUID = uid.generate_uid(entropy_srcs=[series, name])
        file.SeriesInstanceUID = series
        file.PatientName = SECRET
        file.ImageType = ["ORIGINAL", "PRIMARY", flavour, "NONE"]
        file.DimensionOrganizationType = "TILED_FULL"
        file.TotalPixelMatrixColumns = file.TotalPixelMatrixRows = len(pixels)
        file.set_pixel_data(pixels, "RGB", 8, generate_instance_uid=False)
        file.NumberOfFrames = 1
        file.save_as(folder / name, enforce_file_format=True)


def swapped_profile():
    """An ICC profile that is far from sRGB: its red is sRGB's green, and its green is red."""
    from PIL import ImageCms

    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return profile.replace(b"rXYZ", b"....").replace(b"gXYZ", b"rXYZ").replace(b"....", b"gXYZ")


def is_near(pixels, colour, levels=3):
    return bool(np.abs(np.asarray(pixels, int) - colour).max() <= levels)
