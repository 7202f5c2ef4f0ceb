import threading

import pytest

from desktop_app.progress import Cancelled
from desktop_app.ui.tasks import Tasks


@pytest.fixture
def tasks():
    tasks = Tasks()
    yield tasks
    tasks.close()


def test_work_runs_elsewhere_and_returns_to_the_main_thread(qtbot, tasks):
    seen = []
    tasks.query(threading.current_thread, lambda t: seen.extend([t, threading.current_thread()]))
    qtbot.waitUntil(lambda: tasks.idle)
    assert seen[0] is not threading.main_thread()
    assert seen[1] is threading.main_thread()


def test_a_late_result_is_discarded(qtbot, tasks):
    gate, seen = threading.Event(), []
    tasks.query(lambda: gate.wait(5) and "old", seen.append, key="pane", pool="searches")
    tasks.query(lambda: "new", seen.append, key="pane", pool="searches")
    gate.set()
    qtbot.waitUntil(lambda: tasks.idle)
    assert seen == ["new"]


def test_an_error_with_no_handler_is_broadcast(qtbot, tasks):
    with qtbot.waitSignal(tasks.failed) as signal:
        tasks.query(lambda: 1 / 0)
    assert isinstance(signal.args[0], ZeroDivisionError)


def endless(report):
    while True:
        report("Working", 1, 2)
        threading.Event().wait(0.005)


def test_a_job_can_be_cancelled_and_delays_no_query(qtbot, tasks):
    seen = []
    job = tasks.job("Starting", endless, failed=seen.append)
    tasks.query(lambda: "answer", seen.append)
    qtbot.waitUntil(lambda: seen == ["answer"] and job.progress == ("Working", 1, 2))
    job.cancel()
    qtbot.waitUntil(lambda: not tasks.jobs)
    assert isinstance(seen[1], Cancelled)


def test_closing_stops_jobs_and_finishes_queued_edits(tasks):
    saved = []
    tasks.job("Starting", endless)
    tasks.write(lambda: threading.Event().wait(0.05))
    for number in range(3):
        tasks.write(lambda number=number: saved.append(number))
    tasks.close()
    assert saved == [0, 1, 2]
