"""The usual names of fields in JSON and logfmt records, best first. Nested names are joined by dots."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

_NAMES = {
    "time": "@timestamp timestamp time ts @t datetime date_time asctime __realtime_timestamp timeunixnano "
    "eventtime event_time time_iso8601 time_local start_time starttime startutc timemillis "
    "instant.epochsecond t.$date logged_at t _time result._time",
    "date": "created_at created date",
    "level": "level severity levelname log.level loglevel log_level severitytext severity_text lvl @l @level "
    "level_name levelno error_severity jsonpayload.level s",
    "priority": "priority",
    "message": "message msg @message log @m @mt body body.stringvalue textpayload jsonpayload.message "
    "jsonpayload.msg protopayload.status.message result._raw _raw short_message fields.message "
    "event text line",
    "error": "error.message err.message exception.message error err exception errormessage error_message "
    "jsonpayload.error error_msg errmsg cause thrown.message reason",
    "stack": "stack_trace stacktrace stack error.stack err.stack error.stack_trace exception.stacktrace "
    "exc_info traceback @x",
    "service": "service service.name service_name servicename resource.service.name dd.service svc app "
    "app_name appname application kubernetes.labels.app kubernetes.container_name container_name "
    "labels.service_name labels.service labels.app labels.app_kubernetes_io_name "
    "resource.labels.service_name "
    "resource.labels.function_name resource.labels.module_id resource.labels.pod_name "
    "resource.labels.container_name k8s.deployment.name kubernetes.deployment.name kubernetes.pod.name "
    "kubernetes.pod_name kubernetes.container.name k8s.pod.name container.name labels.compose_service "
    "labels.pod labels.k8s_pod_name labels.container labels.container_name labels.unit",
    "origin": "labels.filename log.file.path result.source labels.job log.source",
    "program": "syslog_identifier _systemd_unit _comm",
    "module": "component",
    "host": "_hostname",
    "status": "status status_code statuscode http.status http_status http.status_code http.resp.status "
    "http.response.status_code response_code response.status res.statuscode httprequest.status "
    "downstreamstatus elb_status_code",
    "outcome": "outcome result event.outcome status.code otel.status_code",
    "grpc": "grpc.code grpc_code grpccode grpc.status grpc_status grpc-status grpc.status_code "
    "rpc.grpc.status_code",
    "success": "success succeeded successful ok is_success",
    "millis": "duration_ms latency_ms elapsed_ms took_ms response_time_ms http.resp.took_ms durationms "
    "latencyms responsetime duration latency elapsed took grpc.time_ms time_ms httprequest.latency",
    "nanos": "event.duration",
    "seconds": "request_time duration_s duration_seconds latency_seconds response_time",
    "method": "method http.method request_method http.req.method http.request.method req.method "
    "httprequest.requestmethod request.method",
    "path": "path url uri route request_uri http.path http.url http.req.path url.path req.url request "
    "httprequest.requesturl request.uri request.path request.url",
    "upstream": "upstream upstream_host upstream_addr upstream_cluster peer peer.service target dependency "
    "backend downstream remote_service server.address db.host endpoint",
    "weight": "@samplecount occurrences repeat_count",
}
_MEANINGS = {
    name: (meaning, rank) for meaning, names in _NAMES.items() for rank, name in enumerate(names.split())
}
# Any other field that names a service names the one that was called, unless it says that it is the caller.
_OTHER_SERVICE = re.compile(r"(?!call(?:er|ing)|source|src|from|client|origin|parent|local)[a-z]+_?service")
_OTHER_ERROR = re.compile(r"(?!is|has|on)[a-z]\w*(?:_error|Error)")
_TIMING = re.compile(
    r"(?:\w+[._])?(?:duration|dur|latency|elapsed|took|(?:response|request|exec|execution|processing|query"
    r"|elapsed|total)_?time|time_?taken)[._]?(?:in_?)?(?:(?P<millis>ms|msec|millis(?:econds)?)"
    r"|(?P<micros>us|usec|micros(?:econds)?)|(?P<nanos>ns|nanos(?:econds)?)|(?P<seconds>s|secs?|seconds))"
)
_DEPTH = 3


def flatten(record: dict[str, Any], prefix: str = "", depth: int = 1) -> Iterator[tuple[str, str, Any]]:
    """Each plain value, with its dotted name and its own key."""
    for key, value in record.items():
        if isinstance(value, dict):
            if depth < _DEPTH:
                yield from flatten(value, f"{prefix}{key}.", depth + 1)
        elif value is not None and value != "":
            yield prefix + key, key, value


@lru_cache(maxsize=4096)
def field_for(name: str) -> tuple[str, int] | None:
    """The field that a name stands for, and its rank among the names for that field."""
    lowered = name.lower()
    if lowered in _MEANINGS:
        return _MEANINGS[lowered]
    if timing := _TIMING.fullmatch(lowered):
        return timing.lastgroup or "millis", len(_MEANINGS)
    if _OTHER_SERVICE.fullmatch(lowered):
        return "upstream", len(_MEANINGS)
    return ("error", len(_MEANINGS)) if _OTHER_ERROR.fullmatch(name) else None
