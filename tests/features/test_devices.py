"""No accelerator is needed: its batched float16 graphs are run by the CPU instead."""

import numpy as np
import pytest

from desktop_app.features import devices, networks, runtime, trial
from desktop_app.features.cards import find_card
from desktop_app.features.encoder import load_encoder
from desktop_app.features.fetching import build_graphs, prepare
from desktop_app.features.networks import AcceleratedVit, CpuVit
from desktop_app.features.store import PARTS, graph_path, weights_path
from tests.features.samples import SIDE, TinyVit, cosines, waves

PICTURES = [waves(number, SIDE, SIDE) for number in range(19)]


@pytest.fixture
def card(models, tmp_path):
    return find_card(str(TinyVit("timm").save(tmp_path / "vit")))


@pytest.fixture
def stand_in(monkeypatch):
    """The CPU poses as an accelerator, and as a fast one."""
    monkeypatch.setattr(runtime, "ACCELERATORS", {runtime.CPU: "Stand-in"})
    monkeypatch.setattr(trial, "cpu_workers", lambda card: 1e-9)


def test_the_default_models_two_graphs_agree(tmp_path, monkeypatch):
    card = find_card("dinov2")
    prepare(card)
    squares = trial.trial_pictures(card.side)
    expected = CpuVit(card).describe(squares[:4], whole=True)
    weights = weights_path(card)
    monkeypatch.setenv("SLIDEKIN_MODELS", str(tmp_path))
    weights_path(card).write_bytes(weights.read_bytes())
    build_graphs(card, "float16")
    found = AcceleratedVit(card, runtime.CPU).describe(squares, whole=True)
    for view in expected:
        assert cosines(found[view][:4], expected[view]).min() > 0.99
    assert trial.agree(found, expected)
    assert not trial.agree({view: rows[::-1] for view, rows in found.items()}, expected)
    assert not trial.agree({view: rows * np.nan for view, rows in found.items()}, expected)


def test_batches_go_to_an_accelerator_that_passed_its_trial(card, stand_in):
    prepare(card)
    assert (devices.device_name(card), devices.batch_size(card)) == ("Stand-in", 16)
    found = load_encoder(card).encode(PICTURES, whole=True)
    for view in ("texture", "object"):
        expected = np.array([TinyVit("timm").views(picture)[view] for picture in PICTURES])
        # Closer than the int8 graph comes.
        assert cosines(found[view].reshape(expected.shape), expected).min() > 0.99999
    query = load_encoder(card).encode(PICTURES[-1:], whole=False)
    assert cosines(query["texture"], found["texture"]).argmax() == len(PICTURES) - 1


def test_an_accelerator_that_is_slower_than_the_cpu_is_left_alone(card, stand_in, monkeypatch):
    monkeypatch.setattr(trial, "cpu_workers", lambda card: 1e9)
    prepare(card)
    assert (devices.device_name(card), devices.batch_size(card)) == ("CPU", 1)


def test_an_accelerator_that_cannot_start_is_tried_once(card, monkeypatch, capfd):
    monkeypatch.setattr(runtime, "ACCELERATORS", {"AbsentExecutionProvider": "Absent"})
    monkeypatch.setattr(runtime, "offered_providers", lambda: [*runtime.ACCELERATORS, runtime.CPU])
    with pytest.warns(UserWarning, match="Absent"):
        prepare(card)
    assert devices.device_name(card) == "CPU"
    assert capfd.readouterr().out == ""
    prepare(card, lambda *_: pytest.fail("nothing is left to do"))


def test_a_verdict_does_not_travel_to_another_computer(card, stand_in, monkeypatch):
    prepare(card)
    monkeypatch.setattr("platform.node", lambda: "another computer")
    assert devices.device_name(card) == "CPU"


def test_the_cpu_takes_over_from_an_accelerator_that_fails(card, stand_in):
    prepare(card)
    for part in PARTS:
        graph_path(card, part, "float16").write_bytes(b"damaged")
    squares = np.stack(PICTURES)
    found = networks.VitNetwork(card).describe(squares, whole=False)
    assert np.array_equal(found["texture"], CpuVit(card).describe(squares, False)["texture"])


def test_workers_are_limited_by_memory(card, monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(8), raising=False)
    monkeypatch.setattr(devices, "WORKER_BYTES", 1)
    assert devices.worker_count(card) == devices.worker_count(find_card("dct")) == 8
    monkeypatch.setattr(devices, "WORKER_BYTES", 10**15)
    assert devices.worker_count(card) == 1
