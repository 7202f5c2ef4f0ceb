import shutil

import ml_dtypes
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

from desktop_app.errors import SlidekinError
from desktop_app.features.cards import find_card
from desktop_app.features.encoder import load_encoder
from desktop_app.features.fetching import needs_download, prepare
from tests.features.samples import MEAN, SIDE, STD, TinyVit, cosines, waves

pytestmark = pytest.mark.usefixtures("models")

PICTURE = waves(1, SIDE, SIDE)


def encode(name, picture=PICTURE):
    card = find_card(str(name))
    assert not needs_download(card)
    prepare(card)
    views = load_encoder(card).encode([picture], whole=True)
    assert views.keys() == card.views.keys()
    return views


def least_cosine(views, vit):
    return min(
        cosines(views[view].reshape(expected.shape), expected).min()
        for view, expected in vit.views(PICTURE).items()
    )


@pytest.mark.parametrize(
    ("layout", "dtype"),
    [
        ("vit", np.float32),
        ("dinov2", np.float16),
        ("dinov2_with_registers", ml_dtypes.bfloat16),
        ("timm", np.float32),
    ],
)
def test_each_layout_matches_a_plain_calculation(tmp_path, layout, dtype):
    vit = TinyVit(layout)
    assert least_cosine(encode(vit.save(tmp_path / "é 病理", dtype)), vit) > 0.998


def test_one_huge_token_does_not_round_the_others_away(tmp_path):
    vit = TinyVit("dinov2")
    # As in real models: a neuron that fires, enormously, for the class token alone.
    vit.weights["cls_token"][..., 0] = 1000
    vit.weights["0.norm2.weight"][0] = 1
    vit.weights["0.up.weight"][0] = np.eye(48)[0] * 1000
    vit.weights["0.up.bias"][0] = -5000
    vit.weights["0.down.weight"][:, 0] = 0
    assert least_cosine(encode(vit.save(tmp_path / "vit")), vit) > 0.998


def test_the_key_follows_the_weights_and_an_unplugged_folder_still_works(tmp_path):
    folder = TinyVit("vit").save(tmp_path / "vit")
    card, before = find_card(str(folder)), encode(folder)
    assert find_card(str(folder / "model.safetensors")) == card
    shutil.move(folder, tmp_path / "moved")
    assert np.array_equal(encode(card.name)["texture"], before["texture"])
    assert find_card(str(tmp_path / "moved")).key == card.key
    assert find_card(str(TinyVit("vit", seed=1).save(folder))).key != card.key


@pytest.mark.parametrize(
    ("layout", "changes", "reason"),
    [
        ("vit", {"model_type": "resnet"}, "it is a resnet model"),
        ("vit", {"hidden_act": "relu"}, "its activation is relu"),
        ("vit", {"num_attention_heads": 5}, "do not fit together"),
        ("vit", {"hidden_size": "wide"}, "not that of a ViT"),
        ("timm", {"architecture": "vit_base_patch16_rope_224"}, "rope_224 model"),
        ("timm", {"model_args": {}}, "40 blocks of width 1536, but its weights have 6 of width 48"),
        ("timm", {"extra": {"norm_pre.weight": np.ones(48)}}, "standard ViT lacks.*norm_pre"),
    ],
)
def test_a_model_that_would_give_wrong_vectors_is_refused(tmp_path, layout, changes, reason):
    with pytest.raises(SlidekinError, match=f"not supported.*{reason}"):
        encode(TinyVit(layout).save(tmp_path / "model", **changes))


@pytest.mark.parametrize(
    ("file", "content", "reason"),
    [
        ("config.json", None, "no config.json"),
        ("config.json", b"{", "damaged"),
        ("config.json", b"[]", "damaged"),
        ("config.json", b"{}", "does not give model_type"),
        ("model.safetensors", None, "no model.safetensors"),
        ("model.safetensors", b"version https://git-lfs", "damaged"),
    ],
)
def test_a_damaged_folder_is_explained(tmp_path, file, content, reason):
    folder = TinyVit("vit").save(tmp_path / "model")
    (folder / file).unlink()
    if content:
        (folder / file).write_bytes(content)
    with pytest.raises(SlidekinError, match=reason):
        encode(folder)


CARD = f'side = {SIDE}\nmean = {MEAN}\nstd = {STD}\ntexture_output = "map"\n'


@pytest.fixture
def graph(tmp_path):
    """Its outputs are its input as a feature map, and each channel's largest value."""
    nodes = [
        helper.make_node("Identity", ["image"], ["map"]),
        helper.make_node("ReduceMax", ["image"], ["peaks"], axes=[2, 3], keepdims=0),
    ]
    image, *outputs = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)
        for name, shape in (("image", ["n", 3, SIDE, SIDE]), ("map", None), ("peaks", None))
    )
    body = helper.make_graph(nodes, "own", [image], outputs)
    path = tmp_path / "own" / "net.onnx"
    path.parent.mkdir()
    onnx.save(
        helper.make_model(body, opset_imports=[helper.make_opsetid("", 13)], ir_version=8), path
    )
    return path


def test_an_onnx_file_is_fed_as_its_card_says(graph):
    card = graph.with_suffix(".toml")
    card.write_text(CARD, "utf-8-sig", newline="\r\n")
    assert "object" not in encode(graph)
    card.write_text(CARD + 'object_output = "peaks"')
    assert find_card(str(graph)) == find_card(str(card)) == find_card(str(graph.parent))
    views, normalised = encode(graph), (PICTURE / 255 - MEAN) / STD
    assert cosines(views["texture"], normalised.mean(axis=(0, 1))) > 0.99999
    assert cosines(views["object"], normalised.max(axis=(0, 1))) > 0.99999


@pytest.mark.parametrize(
    ("card", "message"),
    [
        (None, "needs a card, net.toml"),
        ("side: 32", "not TOML"),
        ("side = 32", "does not give mean, std, texture_output"),
        (CARD + "sdie = 3", "do not have: sdie"),
        (CARD + "title = 3", "title must be text"),
        (CARD.replace("32", "3200000"), "side must be"),
        (CARD.replace("32", "64"), "does not run on .* 64 × 64"),
        (CARD.replace("0.25", "0"), "three numbers"),
        (CARD.replace("map", "logits"), "no output called logits, only map, peaks"),
    ],
)
def test_a_wrong_card_is_refused_at_once(graph, card, message):
    if card:
        graph.with_suffix(".toml").write_text(card)
    with pytest.raises(SlidekinError, match=message):
        find_card(str(graph))
