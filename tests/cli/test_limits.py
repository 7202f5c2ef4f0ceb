"""Input past a limit is refused by name, in a process that has too little memory to take it in."""

import json
import re
import struct
import subprocess
import sys
import zlib

import pytest

from tests.catalogs import draw_picture

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps memory this way")

CAP = 700 * 2**20
SCRIPT = f"""
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, ({CAP}, {CAP}))
from desktop_app.cli.main import main
for command in sys.argv[1:]:
    sys.argv = ["slidekin", "--catalog", "catalog", *command.split()]
    try:
        main()
    except SystemExit as exit:
        print("status", exit.code, file=sys.stderr)
"""


def sparse(path, start):
    with path.open("wb") as file:
        file.write(start)
        file.truncate(4 * CAP)


def test_input_past_each_limit_is_refused_under_a_cap_on_memory(tagged, tmp_path, monkeypatch):
    sparse(tmp_path / "huge.csv", b"path,tags\n")
    sparse(tmp_path / "P-01_fat_0.geojson", b"[")
    ring = [[n, n % 2] for n in range(100_002)]
    feature = {"type": "Feature", "geometry": {"type": "Polygon", "coordinates": [ring]}}
    (tmp_path / "P-01_fat_1.geojson").write_text(json.dumps(feature))
    (tmp_path / "deep.csv").write_text(f"path,tags\nP-01_fat_0.jpg,{'x::' * 40_000}\n")
    png = bytearray(draw_picture(tmp_path / "in/huge.png", 1).read_bytes())
    png[16:24] = struct.pack(">II", 40_000, 40_000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    (tmp_path / "in/huge.png").write_bytes(png)
    draw_picture(tmp_path / "side/a.png", 2)
    sparse(tmp_path / "side/a.xmp", b"<")
    expected = {
        "import --tags huge.csv": ("256 MB", 2),
        "import --tags deep.csv": ("12 deep", 2),
        "import --regions P-01_fat_0.geojson": ("512 MB", 2),
        "import --regions P-01_fat_1.geojson": ("100,000 points", 1),
        "similar in/huge.png": ("300 m", 2),
        "import side": ("16 MB", 1),
    }
    # Each thread of a numerical library reserves memory of its own.
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    command = [sys.executable, "-c", SCRIPT, *expected]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    answers = re.findall(r"(.*)\nstatus (\w+)", ran.stderr)
    for (line, status), (limit, expected_status) in zip(answers, expected.values(), strict=True):
        assert limit in line and int(status) == expected_status, line
