import gc
import os
import signal
import struct
import time
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from multiprocessing.queues import SimpleQueue

import pytest

from stream.drivers.processes import Processes
from stream.settings import Settings


def die_while_sending():
    (results,) = [own for own in gc.get_objects() if type(own) is SimpleQueue]
    os.write(results._writer.fileno(), struct.pack("!i", 1000) + b"half")
    time.sleep(0.5)
    os.kill(os.getpid(), signal.SIGKILL)


def test_a_process_that_dies_in_the_middle_of_its_result_breaks_the_pool():
    with closing(Processes(Settings(), 2)) as processes:
        processes.submit(time.sleep, 600)
        with pytest.raises(BrokenProcessPool):
            processes.submit(die_while_sending).result(timeout=120)
