"""Running the same jobs on a Dask cluster whose workers see the same files."""

from concurrent.futures import Executor

from desktop_app.bundled import how_to_add
from desktop_app.errors import SlidekinError
from desktop_app.features import fetching
from desktop_app.features.cards import Card
from desktop_app.library.workers import Workers

_WAIT_SECONDS = 20


class Cluster(Workers):
    def __init__(self, address: str, card: Card) -> None:
        try:
            import distributed
        except ImportError as error:
            raise SlidekinError(
                f'A cluster needs the "distributed" extra. {how_to_add("distributed")}'
            ) from error
        self.crash = distributed.KilledWorker
        try:
            self._client = distributed.Client(address, timeout=_WAIT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise SlidekinError(f"No Dask scheduler answers at {address}.") from error
        try:
            self._client.wait_for_workers(1, timeout=_WAIT_SECONDS)
            self._client.run(fetching.prepare, card)
        except (TimeoutError, ImportError) as error:
            self._client.close()
            raise SlidekinError(f"{address} has no workers with Slidekin installed.") from error
        super().__init__(sum(self._client.nthreads().values()))

    def close(self) -> None:
        self._client.close()

    def _start(self) -> Executor:
        return self._client.get_executor(pure=False)
