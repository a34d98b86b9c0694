"""A cluster's objects and its pods' logs, as one source."""

from functools import partial

from mcp_servers.bounds import counted
from mcp_servers.evidence import SourceError, Window
from mcp_servers.kubectl.command import Kubectl
from mcp_servers.kubectl.logs import fetch_logs
from mcp_servers.kubectl.objects import fetch_listing, fetch_objects, pod_listing
from mcp_servers.kubectl.settings import KubeSettings
from mcp_servers.kubernetes.cluster import Cluster
from mcp_servers.kubernetes.objects import read_resources
from mcp_servers.live.gaps import is_settled
from mcp_servers.live.kept import Kept
from mcp_servers.live.windows import Windows
from mcp_servers.sources import Fetched, Kind, Scope


class KubectlSource:
    def __init__(self, settings: KubeSettings) -> None:
        """Raises InputError for a name that Kubernetes would not accept. Runs nothing yet."""
        self._settings = settings
        self._kubectl = Kubectl(settings)
        self._windows = Windows()
        self._answers: Kept[Fetched] = Kept(lambda fetched: is_settled(fetched.problems), size=4)

    @property
    def place(self) -> str:
        """For the screen's header."""
        return " ".join(filter(None, ("kube", self._settings.context, self._settings.namespace)))

    def provides(self, kind: Kind) -> bool:
        return kind in ("kubernetes", "logs")

    def fetch(self, kind: Kind, scope: Scope) -> Fetched:
        window = self._windows.of(scope)
        namespace = self._settings.namespace
        objects = self._answers.get(window.end, partial(fetch_objects, self._kubectl, namespace))
        if kind == "kubernetes" or not objects.artifacts:
            return objects
        return self._answers.get(window, partial(self._logs, objects, window))

    def check(self) -> str:
        pods = read_resources(fetch_listing(self._kubectl, pod_listing(self._settings.namespace)))
        if not pods:
            raise SourceError("no_data", "The namespace has no pods.", "Check --namespace and the context.")
        return f"kubectl lists {counted(len(pods), 'pod')} in namespace {pods[0].namespace}."

    def _logs(self, objects: Fetched, window: Window) -> Fetched:
        own = next((pod.namespace for pod in read_resources(objects.artifacts[0])), "")
        cluster = Cluster.parse(objects.artifacts)
        return fetch_logs(self._kubectl, cluster, own, window, self._settings.log_workloads)
