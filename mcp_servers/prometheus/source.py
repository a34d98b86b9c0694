"""Prometheus and Alertmanager, as one source."""

from datetime import datetime

from mcp_servers.evidence import Alert, InputError
from mcp_servers.live.gaps import is_settled
from mcp_servers.live.kept import Kept
from mcp_servers.live.windows import Windows
from mcp_servers.prometheus.alerts import firing_alerts
from mcp_servers.prometheus.api import Api
from mcp_servers.prometheus.metrics import MetricTables
from mcp_servers.prometheus.settings import PrometheusSettings
from mcp_servers.sources import Fetched, Kind, Scope


class PrometheusSource:
    def __init__(self, settings: PrometheusSettings, namespace: str | None = None) -> None:
        """Raises InputError for a URL that cannot be used. Connects to nothing yet."""
        if not settings.url:
            raise InputError("Name the server with --prometheus URL, or url under [prometheus].")
        self._settings, self._namespace = settings, namespace
        self._api = Api("Prometheus", settings.url, settings)
        self._manager = (
            Api("Alertmanager", settings.alertmanager, settings) if settings.alertmanager else None
        )
        self._windows = Windows()
        self._tables: Kept[Fetched] = Kept(lambda fetched: is_settled(fetched.problems), size=4)
        self.onset: datetime | None = None
        """When the alert fired, if there is one. The baseline ends before it."""

    @property
    def place(self) -> str:
        return self._api.title

    def provides(self, kind: Kind) -> bool:
        return kind == "metrics"

    def fetch(self, kind: Kind, scope: Scope) -> Fetched:
        window = self._windows.of(scope)
        tables = MetricTables(self._api, self._settings, self._namespace, window)
        return self._tables.get(window, lambda: tables.fetch(self.onset))

    def alerts(self) -> list[Alert]:
        """Those firing now, the most severe first. Raises SourceError."""
        return firing_alerts(self._manager or self._api, alertmanager=bool(self._manager))

    def check(self) -> str:
        answer = self._api.get("/api/v1/query", {"query": "vector(1)"})
        if not isinstance(answer, dict) or answer.get("status") != "success":
            raise self._api.unreadable()
        where = f" in {self._manager.title}" if self._manager else ""
        return f"{self._api.title} answers queries. Alerts firing{where}: {len(self.alerts())}."
