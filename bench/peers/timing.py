"""Times work that is dealt out to several processes, once each has loaded what it needs."""

import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from multiprocessing.synchronize import Barrier
from typing import Any

Work = Callable[[list[Any]], list[Any]]

shared: tuple[Callable[[], Work], list[Any], int, Barrier]  # which the workers inherit


def timed(load: Callable[[], Work], items: list[Any], processes: int) -> tuple[list[Any], float]:
    """Returns a result for each item, and the seconds from the first start to the last end."""
    global shared
    fork = get_context("fork")
    shared = load, items, processes, fork.Barrier(processes)
    if processes == 1:
        shares = [do_share(0)]
    else:
        with ProcessPoolExecutor(processes, fork) as pool:
            shares = list(pool.map(do_share, range(processes)))
    results: list[Any] = [None] * len(items)
    for number, (part, _, _) in enumerate(shares):
        results[number::processes] = part
    return results, max(end for _, _, end in shares) - min(start for _, start, _ in shares)


def do_share(number: int) -> tuple[list[Any], float, float]:
    load, items, processes, loaded = shared
    try:
        work = load()
    except BaseException:
        loaded.abort()
        raise
    mine = items[number::processes]
    loaded.wait()
    start = time.monotonic()
    results = work(mine) if mine else []
    return results, start, time.monotonic()
