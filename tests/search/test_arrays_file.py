import gc
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from desktop_app.search import arrays_file


def test_two_threads_load_at_once_while_garbage_is_collected(tmp_path):
    path = tmp_path / "arrays.npz"
    arrays_file.save(path, {str(number): np.arange(number) for number in range(20)})

    def load(depth):
        # The fault shows only between threads whose stacks differ in depth.
        return load(depth - 1) if depth else len(arrays_file.load(path, dict))

    def let_the_other_run(*_):
        time.sleep(0)

    threshold = gc.get_threshold()
    gc.callbacks.append(let_the_other_run)
    gc.set_threshold(5, 10**6, 10**6)
    try:
        with ThreadPoolExecutor(2) as pool:
            assert set(pool.map(load, range(30))) == {20}
    finally:
        gc.set_threshold(*threshold)
        gc.callbacks.remove(let_the_other_run)
