"""The workers of a Dask cluster, as an experiment uses them."""

import queue
import time
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

from . import _hooks, _native
from ._wire import report

try:
    import distributed
    from distributed.comm.addressing import get_address_host_port
except ModuleNotFoundError:
    raise ModuleNotFoundError('a cluster needs Dask: pip install "rarefind[dask]"') from None

_LOOK_EVERY_SECONDS = 0.1
_COUNT_EVERY_SECONDS = 1.0


def current_client() -> Any:
    try:
        return distributed.get_client()
    except ValueError:
        raise _native.Error("there is no Dask client: make one with `distributed.Client`") from None


@dataclass(frozen=True)
class Errand:
    """What all the parts of an experiment share. Dask would search a bare list for tasks."""

    topic: str
    """Of the scheduler's events, which carry each run back as it ends."""
    hooks: list[tuple[str, int, Any]]


def compute_part(part: str, errand: Errand) -> str:
    worker = distributed.get_worker()
    # A hook is known by its key only for as long as something holds it.
    _held = [_hooks.revive(*hook) for hook in errand.hooks]
    return _native.compute(part, lambda answer: worker.log_event(errand.topic, answer))


class Workers:
    """It closes a connection that it opened, and leaves a caller's client open."""

    def __init__(
        self, scheduler: "str | distributed.Client", hooks: Iterable[_hooks.Hook] = ()
    ) -> None:
        self._is_own = isinstance(scheduler, str)
        self._client: Any = scheduler
        if isinstance(scheduler, str):
            # A client that is given a malformed address goes on to fail noisily as it is deleted.
            try:
                get_address_host_port(scheduler)
            except (ValueError, NotImplementedError):
                message = f"{scheduler!r} is no scheduler's address, such as tcp://HOST:8786"
                raise _native.Error(message) from None
            self._client = distributed.Client(scheduler, set_as_default=False)
        self._errand = Errand(f"rarefind-{uuid.uuid4().hex}", [hook.plain() for hook in hooks])
        self._arrivals: queue.SimpleQueue[Any] = queue.SimpleQueue()
        """Runs as they end, and the futures of whole parts."""
        self._waiting: set[Any] = set()
        self._client.subscribe_topic(self._errand.topic, lambda event: self._arrivals.put(event[1]))
        self._count()
        if self._threads == 0:
            report(["the cluster has no workers yet; the runs wait for them"])

    def _count(self) -> None:
        self._threads: int = sum(self._client.nthreads().values())
        self._counted_at = time.monotonic()

    def threads(self) -> int:
        if time.monotonic() > self._counted_at + _COUNT_EVERY_SECONDS:
            self._count()
        return self._threads

    def submit(self, part: str) -> None:
        """Dask drops the tasks of futures that nobody holds, and repeats those of a lost worker."""
        future = self._client.submit(compute_part, part, self._errand, pure=False)
        self._waiting.add(future)
        future.add_done_callback(self._arrivals.put)

    def receive(self) -> str | None:
        """The next answer, or `None` now and then so that the caller can give up."""
        try:
            arrival = self._arrivals.get(timeout=_LOOK_EVERY_SECONDS)
        except queue.Empty:
            return None
        if isinstance(arrival, str):
            return arrival
        self._waiting.remove(arrival)
        return str(arrival.result())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for future in list(self._waiting):
            future.release()
        self._client.unsubscribe_topic(self._errand.topic)
        if self._is_own:
            self._client.close()
