import threading
import weakref
from concurrent.futures import ThreadPoolExecutor


class Cycle:
    def __init__(self):
        self.itself = self


def test_garbage_made_in_a_worker_is_collected_on_the_main_thread(qtbot):
    collectors = []

    def litter():
        weakref.finalize(Cycle(), lambda: collectors.append(threading.current_thread()))
        return [Cycle() for _ in range(20_000)]

    with ThreadPoolExecutor(1) as pool:
        kept = pool.submit(litter).result()
    qtbot.waitUntil(lambda: bool(collectors))
    assert kept and collectors == [threading.main_thread()]
