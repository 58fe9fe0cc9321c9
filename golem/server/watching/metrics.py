"""Prometheus's endpoint. Nothing is counted in this process, so restarts and other workers change no value."""

import threading
from collections.abc import Iterator
from weakref import WeakKeyDictionary

from fastapi import Request, Response
from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from starlette.responses import PlainTextResponse

from golem.core.payloads import Stage
from golem.server.access import Access
from golem.server.routing import guarded_router
from golem.server.site import AtSite
from golem.server.watching.figures import families_of
from golem.server.watching.readings import Reader
from golem.store.database import Database

_TEXT_FORMAT = "text/plain; version=0.0.4; charset=utf-8"  # which every Prometheus reads


class Fleet(Collector):
    def __init__(self, database: Database) -> None:
        self._reader, self._turn = Reader(database), threading.Lock()

    def collect(self) -> Iterator[Metric]:
        with self._turn:
            census = self._reader.read()
        population = GaugeMetricFamily("golem_population", "Golems in each state, the dead too.", labels=["lifecycle"])
        for stage in Stage:
            population.add_metric([stage.value], census.population.get(stage, 0))
        unreadable = GaugeMetricFamily("golem_unreadable", "1 if its records cannot be read.", labels=["golem_id"])
        for golem_id, reading in census.living.items():
            unreadable.add_metric([golem_id], reading is None)
        yield from (population, unreadable)
        yield from families_of({golem_id: reading for golem_id, reading in census.living.items() if reading})


router = guarded_router("", Access.OPERATE, "Metrics")
_fleets: WeakKeyDictionary[object, Fleet] = WeakKeyDictionary()


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(request: Request, site: AtSite) -> Response:
    """Every living Golem, in Prometheus's text format."""
    fleet = _fleets.setdefault(request.app, Fleet(site.database))
    return Response(generate_latest(fleet), media_type=_TEXT_FORMAT)
