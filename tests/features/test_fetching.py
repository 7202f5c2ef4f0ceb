import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from desktop_app.errors import SlidekinError
from desktop_app.features import runtime
from desktop_app.features.cards import find_card
from desktop_app.features.encoder import load_encoder
from desktop_app.features.fetching import is_ready, needs_download, prepare
from desktop_app.features.store import graph_path, weights_path
from desktop_app.progress import Cancelled
from tests.features.samples import TinyVit, waves


@pytest.fixture
def card(hub):
    TinyVit("dinov2").save(hub.folder)
    return find_card("lab/tiny")


def large_files(models):
    return [path for path in models.iterdir() if path.stat().st_size > 10_000]


def test_one_download_serves_all_who_ask_at_once(hub, card):
    steps = []
    assert needs_download(card) and not is_ready(card)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: prepare(card, lambda *step: steps.append(step)), range(3)))
    assert is_ready(card) and not needs_download(card)
    assert hub.downloads() == [f"/lab/tiny/resolve/{hub.revision}/model.safetensors"]
    size = (hub.folder / "model.safetensors").stat().st_size
    assert (
        "Downloading lab/tiny",
        size,
        card.download_bytes,
    ) in steps and card.download_bytes == size


def test_a_copied_folder_sets_up_a_computer_with_no_network(hub, card, models, monkeypatch):
    prepare(card)
    assert graph_path(card, "early").stat().st_mode & stat.S_IROTH
    copy = shutil.copytree(models, models.with_name("é 病理"))
    shutil.rmtree(models)
    monkeypatch.setenv("SLIDEKIN_MODELS", str(copy))
    hub.requests.clear()
    hub.revision = "b" * 40
    graph_path(card, "late").unlink()
    assert find_card("lab/tiny") == find_card("https://huggingface.co/lab/tiny") == card
    assert not needs_download(card)
    prepare(card)
    assert load_encoder(card).encode([waves(0)], whole=True)["object"].any()
    assert hub.requests == []


def test_cancelling_leaves_nothing_and_can_be_followed_by_another_try(card, models):
    def cancel(stage, done, total):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        prepare(card, cancel)
    assert large_files(models) == []
    prepare(card)
    assert is_ready(card)


@pytest.mark.parametrize(
    ("tamper", "reason"),
    [(lambda b: b[::-1], "published hash"), (lambda b: b[:-9], "could not be reached")],
)
def test_a_spoiled_download_is_thrown_away(hub, card, models, tamper, reason):
    hub.tamper = tamper
    with pytest.raises(SlidekinError, match=f"{reason}.*--encoder dct"):
        prepare(card)
    assert large_files(models) == []


def test_damaged_files_are_named_or_fetched_again(hub, card):
    prepare(card)
    graph_path(card, "early").write_bytes(b"half a copy")
    with pytest.raises(SlidekinError, match=r"early-int8\.onnx\. Delete it"):
        load_encoder(card).encode([waves(0)], whole=False)
    graph_path(card, "early").unlink()
    weights_path(card).write_bytes(b"half a copy")
    assert needs_download(card), "so the user is asked first"
    prepare(card)
    assert load_encoder(card).encode([waves(0)], whole=False)["texture"].any()
    assert len(hub.downloads()) == 2


def test_a_new_accelerator_causes_no_download(hub, card, monkeypatch):
    prepare(card)
    weights_path(card).write_bytes(b"half a copy")
    monkeypatch.setattr(runtime, "offered_providers", lambda: list(runtime.ACCELERATORS))
    prepare(card)
    assert not needs_download(card) and len(hub.downloads()) == 1


@pytest.mark.parametrize(
    ("refusal", "message"),
    [
        ((401, "GatedRepo"), "is gated.*HF_TOKEN"),
        ((403, "GatedRepo"), "is gated.*HF_TOKEN"),
        ((401, "RepoNotFound"), "no such model"),
        ((403, ""), "refused"),
        ((500, ""), "error 500"),
    ],
)
def test_the_hubs_refusals_are_explained(hub, card, refusal, message):
    hub.refusal = refusal
    for attempt in (lambda: prepare(card), lambda: find_card("lab/other")):
        with pytest.raises(SlidekinError, match=message):
            attempt()


def test_with_no_network_the_default_model_offers_dct(hub, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(SlidekinError, match=r"could not be reached.*--encoder dct"):
        prepare(find_card("dinov2"))


def test_a_model_folder_that_cannot_be_made_is_explained(hub, models):
    models.write_text("a file in the way")
    with pytest.raises(SlidekinError, match="SLIDEKIN_MODELS"):
        prepare(find_card("dinov2"))


def test_a_pickle_is_refused_before_it_is_downloaded(hub):
    TinyVit("vit").save(hub.folder)
    (hub.folder / "model.safetensors").rename(hub.folder / "pytorch_model.bin")
    with pytest.raises(SlidekinError, match="only in a pickle"):
        find_card("lab/old")
    assert not [path for verb, path in hub.requests if verb == "GET" and path.endswith(".bin")]


def test_a_mistyped_path_is_not_sent_to_the_hub(hub, tmp_path, monkeypatch):
    (tmp_path / "mine").mkdir()
    monkeypatch.chdir(tmp_path)
    for name in ("", "dino", "mine/vit", "gone/model.onnx", str(tmp_path / "gone"), "~no one/x"):
        with pytest.raises(SlidekinError, match="no encoder, folder or file"):
            find_card(name)
    assert hub.requests == []
