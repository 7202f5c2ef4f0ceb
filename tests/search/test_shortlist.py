import numpy as np
import pytest

from desktop_app.learning.arrays import unit
from desktop_app.progress import silent
from desktop_app.search import sieve
from desktop_app.search.shortlist import Probe, best_rows, shortlist
from desktop_app.search.table import Table, row_type

WIDTHS = {"texture": 60, "colour": 5}
RUN = 50


@pytest.fixture(autouse=True)
def small_segments(monkeypatch):
    for name, value in {"SIEVED_FROM": 1000, "LONGEST_TAIL": 200, "SEGMENT_ROWS": 2500}.items():
        monkeypatch.setattr(sieve, name, value)


def grown(table, rows):
    rng = np.random.default_rng(len(table))
    # As after PCA, each dimension varies less than the one before.
    views = {
        name: unit(rng.normal(size=(rows, width)) / np.arange(1, width + 1) ** 0.5)
        for name, width in WIDTHS.items()
    }
    runs = [(len(table.runs) + run, 1, 1, 224, RUN) for run in range(rows // RUN)]
    return table.extended(runs, np.zeros((rows, 4), np.int32), views)


@pytest.fixture
def table(tmp_path):
    table = grown(Table.open(tmp_path / "tiles", row_type(WIDTHS), 0), 3000)
    sieve.extend(table, silent)
    return table


def spans(table):
    return [(part.start, part.end) for part in sieve.segments(table)]


@pytest.mark.parametrize("every", [1, 2])
def test_the_lists_find_nearly_all_that_reading_every_row_finds(table, every):
    table = grown(table, 100)
    runs = np.arange(len(table.runs)) % every == 0
    probes = [table.views(np.array([row])) for row in (0, 2600, 3010)]
    for probe in probes:
        probe["colour"] *= 0.15  # A model gives colour a minor share.
    listed = shortlist(table, sieve.segments(table), runs, [Probe(p, 40) for p in probes])
    assert runs[table.run_of(listed)].all() and 3010 in listed
    exact = best_rows(table, table.rows_of(runs), [Probe(p, 10) for p in probes])
    assert np.isin(exact, listed).mean() >= 0.9


def test_each_probe_gets_its_own_number_of_the_best_rows(table):
    rows = np.arange(len(table))
    views, probes = table.views(rows), [Probe(table.views(rows[n : n + 1]), n) for n in (30, 4)]
    scores = [sum(views[name] @ p.views[name][0] for name in WIDTHS) for p in probes]
    best = {*np.argsort(-scores[0])[:30], *np.argsort(-scores[1])[:4]}
    assert best_rows(table, rows, probes).tolist() == sorted(best)


def test_new_rows_leave_the_full_segments_alone(table):
    first = sieve.segments(table)[0].path
    written = first.stat().st_mtime_ns
    table = grown(table, 500)
    sieve.extend(table, silent)
    assert spans(table) == [(0, 2500), (2500, 3500)]
    assert first.stat().st_mtime_ns == written and len(list(first.parent.glob("*.lists"))) == 2


def test_a_damaged_segment_is_made_again(table):
    last = sieve.segments(table)[-1].path
    sieve._mapped.cache_clear()
    last.write_bytes(last.read_bytes()[:1000])
    assert spans(table) == [(0, 2500)]
    sieve.extend(table, silent)
    assert spans(table) == [(0, 2500), (2500, 3000)]


def test_rows_that_a_crash_left_behind_are_written_over(table):
    grown(table, 100)
    again = table.extended(
        [(99, 2, 2, 448, 1)], np.array([[5, 6, 448, 448]]), table.views(np.array([7]))
    )
    assert len(again) == 3001 and again.rect(3000) == (5, 6, 448, 448)
