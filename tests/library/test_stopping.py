import subprocess
import sys

# The worker is caught with its result half sent, by holding up the thread that receives it.
SCRIPT = """
import os, time
from desktop_app.library.workers import Workers

workers = Workers(1)
workers._submit(os.getpid, ()).result()
workers._submit(time.sleep, (0.2,)).add_done_callback(lambda _: time.sleep(1.5))
workers._submit(bytes, (10**7,))
time.sleep(1)
workers.close()
"""


def test_workers_stop_while_one_is_sending_its_result():
    assert subprocess.run([sys.executable, "-c", SCRIPT], timeout=20).returncode == 0
