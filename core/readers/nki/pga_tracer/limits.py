"""What ends a kernel that would take the machine's memory, or never end."""
from __future__ import annotations

import os
import resource
import select
import signal
import threading
import time

from .faults import PastLimit
from .recorder import recorder

_SLOWEST_PACE = 5000  # Instructions a second. A kernel that records so many is making progress.


def _lower(limit: int, most: int) -> None:
    _, hard = resource.getrlimit(limit)
    resource.setrlimit(limit, (most if hard == resource.RLIM_INFINITY else min(most, hard), hard))


def impose(seconds: float, memory_bytes: int, reply: int) -> None:
    """`reply` is the pipe to the program that asked. When that has gone, so must this and all that it started."""
    def end_with_the_reader() -> None:
        watcher = select.poll()
        watcher.register(reply, select.POLLERR)
        watcher.poll()
        os.killpg(0, signal.SIGKILL)
    threading.Thread(target=end_with_the_reader, daemon=True).start()

    _lower(resource.RLIMIT_AS, memory_bytes)
    _lower(resource.RLIMIT_CORE, 0)

    # Processor time, so that a busy machine changes no result. One that waits has ten times as long by the clock.
    start = time.monotonic()

    def check(*_: object) -> None:
        allowed = seconds + recorder.count / _SLOWEST_PACE
        # A long call into C sees no signal of Python's, so the system ends it a little later.
        _lower(resource.RLIMIT_CPU, int(allowed) + 3)
        if time.process_time() > allowed or time.monotonic() - start > 10 * allowed:
            raise PastLimit(f"the kernel is past the limit of {seconds:g} seconds, and one more for each "
                            f"{_SLOWEST_PACE} instructions")
    check()
    signal.signal(signal.SIGALRM, check)
    signal.setitimer(signal.ITIMER_REAL, 0.5, 0.5)
