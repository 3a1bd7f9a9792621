"""The one way that worker processes are counted and started."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import chain
from multiprocessing.connection import wait
from typing import Any, TypeVar

from fdtlearn.errors import RunFailed

NO_FORK = "FDTLEARN_NO_FORK"
_MANY = 16
_SHARES = 16  # For each worker: few enough to spare messages, and enough to end together

Item = TypeVar("Item")
Result = TypeVar("Result")

_work: Callable[[Any], Any]  # Set in each worker


def usable_cores() -> int:
    """A scheduler, a container or `taskset` may allow fewer cores than the machine has."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def may_fork() -> bool:
    """Only Linux forks safely with these libraries loaded."""
    return sys.platform == "linux" and os.environ.get(NO_FORK, "") in ("", "0")


def cause_of_death(number: int) -> str:
    """What the signal with this number says of the process that it ended."""
    name = next((each.name for each in signal.Signals if each == number), f"signal {number}")
    if name == "SIGKILL":
        return "it was killed by SIGKILL, most likely for lack of memory; try fewer --cores"
    return f"it died of {name}, {signal.strsignal(number) or 'unknown'}"


def map_on_workers(
    work: Callable[[Item], Result], items: Iterable[Item], workers: int | None = None
) -> Iterator[Result]:
    """The results in order. `work` goes to each worker once, so it may hold large data.

    Workers leave Ctrl-C to this process, and end when it does, even by kill -9.
    """
    items = list(items)
    count = min(workers or usable_cores(), len(items))
    if count <= 1:
        return map(work, items)
    context = multiprocessing.get_context("fork" if may_fork() else "spawn")
    pool = ProcessPoolExecutor(count, context, _start_worker, (work,))
    earlier = set(multiprocessing.active_children())
    # Started now, before the caller's progress bar starts a thread that would make forking unsafe.
    results = pool.map(_do, items, chunksize=1 + len(items) // (count * _SHARES))
    return _collect(pool, results, set(multiprocessing.active_children()) - earlier)


def map_with_progress(
    label: str, work: Callable[[Item], Result], items: Sequence[Item], workers: int | None = None
) -> list[Result]:
    """With a bar, where a terminal or a notebook can show one."""
    from rich.console import Console
    from rich.progress import track

    # Doing one here loads the compiled code once, for all the workers that are forked from now on.
    here = int(may_fork() and len(items) >= _MANY)
    done = [work(each) for each in items[:here]]
    results = chain(done, map_on_workers(work, items[here:], workers))
    console = Console(stderr=True)
    is_shown = len(items) > 1 and (console.is_terminal or console.is_jupyter)
    if console.is_jupyter and is_shown:  # rich would need ipywidgets there.
        return list(_as_text(label, results, len(items)))
    return list(
        track(results, label, len(items), console=console, transient=True) if is_shown else results
    )


def one_ahead(items: Iterator[Item]) -> Iterator[Item]:
    """Each item is made in a thread, while the caller works on the one before."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = thread.submit(next, items, None)
            yield item


def _as_text(label: str, results: Iterator[Result], count: int) -> Iterator[Result]:
    for done, result in enumerate(results, 1):
        bar = ("█" * (20 * done // count)).ljust(20, "·")
        print(f"\r{label} {bar} {done} of {count}", end="\n" * (done == count), flush=True)
        yield result


def _collect(
    pool: ProcessPoolExecutor, results: Iterator[Result], processes: Iterable[Any]
) -> Iterator[Result]:
    try:
        yield from results
    except BrokenProcessPool:
        pool.shutdown()
        # The pool itself terminates the workers that are left.
        ends = {each.exitcode for each in processes} - {None, 0, -signal.SIGTERM}
        end = min(ends, default=0)
        cause = cause_of_death(-end) if end < 0 else "it gave no cause"
        raise RunFailed(f"A worker stopped, as {cause}.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    gc.freeze()  # Or else a collection would copy every page that it shares with its parent.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    wait([parent.sentinel])
    os._exit(1)


def _do(item: Any) -> Any:
    return _work(item)
