"""Run many jobs on a few threads, keeping what finished when the run stops early."""

import signal
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import TypeVar

from rmath_agent.errors import InputError

T = TypeVar("T")
R = TypeVar("R")


def run_all(
    items: Iterable[T], work: Callable[[T], R], concurrency: int
) -> Generator[tuple[T, R], None, None]:
    """Yield (item, result) as each finishes, with at most `concurrency` items drawn and not yet yielded.

    Ctrl-C, or an exception from `work`, is raised after the results already finished have been yielded; it
    never lands in the body of the caller's loop. Work still under way is abandoned on daemon threads, which
    is why this is not a ThreadPoolExecutor: that would hold the process until every request had timed out.
    An exception from `items` is raised once the work under way has finished.
    """
    if concurrency < 1:
        raise InputError(f"Concurrency must be at least 1, not {concurrency}.")
    todo: SimpleQueue[tuple[T] | None] = SimpleQueue()
    finished: SimpleQueue[tuple[T, R] | BaseException] = SimpleQueue()

    def serve() -> None:
        while job := todo.get():
            try:
                finished.put((job[0], work(job[0])))
            except BaseException as error:  # noqa: BLE001 (raised again in the caller's thread)
                finished.put(error)

    source = iter(items)
    threads = running = 0
    drawing = True
    failure: BaseException | None = None
    try:
        with _on_ctrl_c(lambda: finished.put(KeyboardInterrupt())):
            while True:
                while drawing and running < concurrency:
                    try:
                        todo.put((next(source),))
                    except StopIteration:
                        drawing = False
                    except Exception as error:  # noqa: BLE001 (raised below)
                        drawing, failure = False, error
                    else:
                        running += 1
                        if threads < running:
                            threads += 1
                            threading.Thread(target=serve, daemon=True).start()
                if not running and finished.empty():
                    break
                stop: BaseException | None = None
                while True:
                    outcome = _next(finished)
                    if isinstance(outcome, BaseException):
                        stop = outcome if stop is None or isinstance(outcome, KeyboardInterrupt) else stop
                    else:
                        running -= 1
                        yield outcome
                    if finished.empty():
                        break
                if stop is not None:
                    raise stop
    finally:
        for _ in range(threads):
            todo.put(None)
    if failure is not None:
        raise failure


def _next(queue: "SimpleQueue[T]") -> T:
    """A signal that comes just before a wait, or on another thread, is handled only when the wait ends."""
    while True:
        with suppress(Empty):
            return queue.get(timeout=0.2)


@contextmanager
def _on_ctrl_c(action: Callable[[], None]) -> Iterator[None]:
    """Turn the first Ctrl-C into a call. A second one interrupts as usual."""
    on_main = threading.current_thread() is threading.main_thread()
    if not on_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return

    def handle(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        action()

    signal.signal(signal.SIGINT, handle)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
