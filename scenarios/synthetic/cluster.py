"""The shop as kubectl would show it at the end of the window."""

import json
from collections.abc import Callable
from random import Random
from typing import Any

from scenarios.synthetic import shop
from scenarios.synthetic.model import WINDOW, MemoryCut

Object = dict[str, Any]
Stamp = Callable[[float], str]

_LONG_AGO = -12 * 86400
_REPLICAS = 2
_USUAL_LIMIT = "512Mi"
_SUFFIX_LETTERS = "bcdfghjklmnpqrstvwxz2456789"


def files(cut: MemoryCut, stamp: Stamp, random: Random) -> dict[str, str]:
    objects = [item for name in shop.SERVICES for item in _workload(name, cut, stamp, random)]
    return {
        f"kubernetes/{kind.lower()}s.json": json.dumps(
            {"apiVersion": "v1", "kind": "List", "items": [item for item in objects if item["kind"] == kind]}
        )
        for kind in ("Deployment", "ReplicaSet", "Pod", "Event")
    }


def _workload(name: str, cut: MemoryCut, stamp: Stamp, random: Random) -> list[Object]:
    def named(prefix: str, letters: int) -> str:
        return f"{prefix}-{''.join(random.choices(_SUFFIX_LETTERS, k=letters))}"

    starved = name == cut.component
    revisions = [(_LONG_AGO, _USUAL_LIMIT), *([(cut.at, cut.limit)] if starved else [])]
    deployment = _object("Deployment", name, stamp(_LONG_AGO), None)
    objects = [deployment]
    for revision, (at, limit) in enumerate(revisions, 1):
        container = {"name": name, "image": f"shop/{name}:stable", "resources": {"limits": {"memory": limit}}}
        template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [container]}}
        replicas = _REPLICAS if revision == len(revisions) else 0
        replica_set = _object("ReplicaSet", named(name, 9), stamp(at), deployment)
        for owner in (deployment, replica_set):
            owner["metadata"]["annotations"] = {"deployment.kubernetes.io/revision": str(revision)}
            owner["spec"] = {
                "replicas": replicas,
                "selector": {"matchLabels": {"app": name}},
                "template": template,
            }
            owner["status"] = {"replicas": replicas, "readyReplicas": 0 if starved else replicas}
        objects.append(replica_set)
        for _ in range(replicas):
            pod = _object("Pod", named(replica_set["metadata"]["name"], 5), stamp(at), replica_set)
            pod["metadata"]["labels"] = {"app": name}
            pod["spec"] = template["spec"]
            # The notifier, too, once ran out of memory, but that was days ago.
            killed = WINDOW - 70 if starved else _LONG_AGO / 2 if name == "notifier" else None
            pod["status"] = {
                "phase": "Running",
                "containerStatuses": [_container(name, starved, killed, stamp)],
            }
            objects += [pod, *([_back_off(pod, stamp(at + 95), stamp(WINDOW - 20))] if starved else [])]
    return objects


def _object(kind: str, name: str, created: str, owner: Object | None) -> Object:
    metadata: Object = {"name": name, "namespace": "shop", "creationTimestamp": created}
    if owner:
        metadata["ownerReferences"] = [
            {"kind": owner["kind"], "name": owner["metadata"]["name"], "controller": True}
        ]
    return {"apiVersion": "v1" if kind in ("Pod", "Event") else "apps/v1", "kind": kind, "metadata": metadata}


def _container(name: str, crashing: bool, killed: float | None, stamp: Stamp) -> Object:
    running = {"running": {"startedAt": stamp(killed or _LONG_AGO)}}
    status = {
        "name": name,
        "ready": not crashing,
        "restartCount": 6 if crashing else int(killed is not None),
        "state": {"waiting": {"reason": "CrashLoopBackOff"}} if crashing else running,
    }
    if killed is not None:
        status["lastState"] = {
            "terminated": {"reason": "OOMKilled", "exitCode": 137, "finishedAt": stamp(killed)}
        }
    return status


def _back_off(pod: Object, first: str, last: str) -> Object:
    name = pod["metadata"]["name"]
    return _object("Event", f"{name}.1", first, None) | {
        "type": "Warning",
        "reason": "BackOff",
        "message": f"Back-off restarting failed container in pod {name}",
        "involvedObject": {"kind": "Pod", "name": name, "namespace": "shop"},
        "firstTimestamp": first,
        "lastTimestamp": last,
        "count": 41,
    }
