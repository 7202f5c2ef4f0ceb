"""The default encoder, with its real weights."""

import csv
import pickle
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from desktop_app.features.cards import find_card
from desktop_app.features.colour import colour_view
from desktop_app.features.encoder import load_encoder
from desktop_app.features.fetching import prepare
from desktop_app.features.vit_graph import quantised
from desktop_app.vectors import from_bytes, to_bytes
from tests.features.samples import cosines, waves
from tests.real_data import DATA, needs_data


@pytest.fixture(scope="module")
def encoder():
    card = find_card("dinov2")
    prepare(card)
    return load_encoder(card)


def test_vectors_match_those_of_transformers(encoder):
    # Made from the same two pictures by `vectors` in tests/benchmarks/encoder_peer.py.
    expected = np.load(Path(__file__).with_name("dinov2_of_waves.npz"))
    views = encoder.encode([waves(0), waves(3)], whole=True)
    for view, least in (("texture", 0.997), ("object", 0.99)):
        found = views[view].reshape(expected[view].shape)
        assert cosines(found, expected[view]).min() > least
        assert cosines(found, expected[view][::-1]).min() < 0.95


def test_any_size_gives_unit_rows_in_the_views_that_the_card_names(encoder):
    pictures = [waves(0, 1, 1), waves(1, 3, 900), waves(2, 700, 460)[::-1], waves(3) * 0]
    for whole, named in ((True, encoder.card.views), (False, encoder.card.tile_views)):
        views = encoder.encode(pictures, whole)
        assert views.keys() == named.keys()
        for name, rows in views.items():
            assert rows.dtype == np.float32
            assert np.linalg.norm(rows, axis=1) == pytest.approx([1] * 4, abs=1e-4)
            assert encoder.encode([], whole)[name].shape == (0, rows.shape[1])


def test_a_vector_depends_on_neither_batch_nor_thread_nor_being_a_tile(encoder):
    pictures = [waves(number) for number in range(4)]
    together = encoder.encode(pictures, whole=True)
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda picture: encoder.encode([picture], whole=False), pictures))
    for view in encoder.card.tile_views:
        assert np.array_equal(np.vstack([views[view] for views in alone]), together[view])


@needs_data
def test_tiles_keep_their_neighbours_in_eight_bits_and_1300_bytes(encoder):
    rows = list(csv.DictReader((DATA / "colon/library.csv").read_text().splitlines()))[::33]
    tiles = [np.asarray(Image.open(DATA / "colon" / row["path"]).convert("RGB")) for row in rows]
    views = encoder.encode(tiles, whole=False)

    def neighbours(vectors):
        centred = vectors - vectors.mean(axis=0)
        return np.argsort(-cosines(centred[:, None], centred[None]))[:, 1:6]

    for vectors in views.values():
        pairs = zip(neighbours(vectors), neighbours(from_bytes(*to_bytes(vectors))), strict=True)
        assert np.mean([np.isin(*pair).mean() for pair in pairs]) > 0.97
    codes = np.hstack([to_bytes(vectors)[0] for vectors in views.values()])
    assert max(len(zlib.compress(row.tobytes())) for row in codes) < 1100


@given(arrays(np.float32, (7, 3), elements=st.floats(-8, 8, width=32)))
def test_no_pair_of_quantised_products_overflows_sixteen_bits(weight):
    codes, scales = quantised(weight)
    pairs = np.pad(codes.astype(int), ((0, 1), (0, 0))).reshape(4, 2, 3)
    assert 255 * pairs.clip(min=0).sum(axis=1).max() <= 32767
    assert 255 * pairs.clip(max=0).sum(axis=1).min() >= -32768
    assert (np.abs(codes * scales - weight) <= scales * 0.501).all()


def test_colour_tells_stains_apart_and_changes_smoothly():
    def flat(*colour):
        return colour_view(np.full((9, 9, 3), colour, np.uint8))

    eosin, haematoxylin, dab = flat(230, 150, 200), flat(90, 70, 160), flat(140, 90, 50)
    assert max(eosin @ haematoxylin, eosin @ dab, haematoxylin @ dab) < 0.5
    assert min(flat(v, v, v) @ flat(v + 1, v + 1, v + 1) for v in range(255)) > 0.99


def test_the_key_follows_what_decides_the_vectors():
    card = find_card("dinov2")
    assert (
        pickle.loads(pickle.dumps(card)) == card == find_card(" DINOv2") == find_card(card.source)
    )
    assert replace(card, name="copy", title="Copy", source="elsewhere").key == card.key
    changes = [{}, {"sha256": "0"}, {"side": 154}, {"std": (1, 1, 1)}, {"texture_blocks": (8,)}]
    assert len({replace(card, **change).key for change in changes}) == len(changes)


def test_encoding_loads_no_network_client_and_turns_telemetry_off(encoder):
    script = """
import os, sys
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
from desktop_app.features import cards, devices, encoder, fetching
card = cards.find_card("dinov2")
assert fetching.is_ready(card) and "onnxruntime" not in sys.modules
fetching.prepare(card)
encoder.load_encoder(card).encode([], whole=True)
assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
assert not {"huggingface_hub", "onnx", "cv2", "scipy"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)
