"""Every kind of finding, and its traits. Rules ask a finding for a trait, and never for its kind's name."""

from enum import Flag, auto

RESOURCES = "resources"
"""What a change mentions when it may have used up something that is shared."""


class Trait(Flag):
    NONE = 0
    LOGGED = auto()
    """Read from log lines, which a victim can word as alarmingly as a cause."""
    SAMPLED = auto()
    """A series that moved. Its time is only as exact as its sampling period."""
    DOWN = auto()
    """The component is not running or not ready."""
    UNCOMPARED = auto()
    """An error with no normal period to compare it with."""
    STEADY = auto()
    """An error that runs through all the data."""
    WAITING = auto()
    """The component's outgoing calls are slow."""
    BACKLOG = auto()
    CACHE_MISSES = auto()
    PACKET_LOSS = auto()
    IN_TRANSIT = auto()
    """Time lost between two components, and in neither."""
    STARTED = auto()
    """The component began to work during the window."""
    DECISIVE = auto()
    """A known mechanism that is trouble whenever it is seen, with or without a normal period."""
    OFTEN_A_VICTIM = auto()
    """A fault that a slow or dead dependency also gives, such as an exhausted pool."""
    RELAYED = auto()
    """The component that it blames said so itself: the message is that server's own error."""
    BRIEF = auto()
    """A spike of a few points, which matters only at the very time of an alert."""
    LIFECYCLE = auto()
    """A restart, a reload or a logged change, which belongs on the timeline even if it did no harm."""
    UNCONFIRMED = auto()
    """A doubtful address in a setting, which is a fault once its component fails to reach it."""
    CIRCUMSTANTIAL = auto()
    """A state that a healthy host can have too: a fault only if its component, or one it affects, suffers."""
    SUSPECTED = auto()
    """A routine line about a change, which only its timing and its words tie to the trouble."""
    FITTING = auto()
    """Such a change, of a kind that brings about these very errors."""
    GUESSED = auto()
    """Whom it blames was told from timing alone."""
    NEW_LINE = auto()
    """A calm line that was first logged just before the onset."""
    OCCASIONAL = auto()
    """An error in few of the component's requests, as bad input also gives."""
    THROWN = auto()
    """A crash on an error of its own code, which nobody had changed."""
    COMMIT = auto()
    """A commit. Its strength is how closely its diff is tied to the failure."""


_WITH_TRAITS = {
    "new_pattern": Trait.LOGGED,
    "guessed_call": Trait.LOGGED | Trait.GUESSED,
    "first_seen": Trait.NEW_LINE,
    "occasional_error": Trait.LOGGED | Trait.OCCASIONAL,
    "surge": Trait.LOGGED,
    "skipped_step": Trait.LOGGED,
    "known_fault": Trait.LOGGED | Trait.DECISIVE,
    "excerpt_error": Trait.LOGGED,
    "went_quiet": Trait.LOGGED,
    "known_error": Trait.LOGGED,
    "known_strain": Trait.LOGGED | Trait.OFTEN_A_VICTIM,
    "relayed_fault": Trait.LOGGED | Trait.DECISIVE | Trait.RELAYED,
    "lifecycle": Trait.LIFECYCLE,
    "logged_change": Trait.LIFECYCLE,
    "routine_change": Trait.LIFECYCLE | Trait.SUSPECTED,
    "fitting_change": Trait.LIFECYCLE | Trait.SUSPECTED | Trait.FITTING,
    "long_job": Trait.LIFECYCLE | Trait.SUSPECTED | Trait.FITTING,
    "clock_jump": Trait.LIFECYCLE | Trait.SUSPECTED | Trait.FITTING,
    "flood": Trait.LIFECYCLE | Trait.SUSPECTED | Trait.FITTING,
    "began_crashing": Trait.DOWN | Trait.DECISIVE | Trait.THROWN,
    "went_down": Trait.DOWN | Trait.DECISIVE,
    "restarting": Trait.DOWN | Trait.DECISIVE,
    "error_pattern": Trait.LOGGED | Trait.UNCOMPARED,
    "standing_error": Trait.STEADY,
    "started": Trait.STARTED,
    "shift": Trait.SAMPLED,
    "spike": Trait.SAMPLED | Trait.BRIEF,
    "bad_level": Trait.SAMPLED | Trait.DECISIVE,
    "target_down": Trait.SAMPLED | Trait.DOWN,
    "pool_full": Trait.SAMPLED | Trait.OFTEN_A_VICTIM,
    "lost_time": Trait.IN_TRANSIT,
    "slow_calls": Trait.WAITING,
    "backlog": Trait.BACKLOG,
    "cache_misses": Trait.CACHE_MISSES,
    "packet_loss": Trait.PACKET_LOSS,
    "process_stopped": Trait.DOWN | Trait.DECISIVE,
    "process_stuck": Trait.DOWN | Trait.DECISIVE,
    "process_gone": Trait.DOWN | Trait.CIRCUMSTANTIAL,
    "unit_failed": Trait.DOWN | Trait.DECISIVE,
    "container_down": Trait.DOWN | Trait.DECISIVE,
    "container_unhealthy": Trait.DOWN | Trait.OFTEN_A_VICTIM,
    "accept_queue": Trait.OFTEN_A_VICTIM | Trait.CIRCUMSTANTIAL,
    "disk_full": Trait.DECISIVE,
    "disk_failed": Trait.DECISIVE,
    "limit_reached": Trait.DECISIVE,
    "file_locked": Trait.DECISIVE,
    "certificate_invalid": Trait.DECISIVE,
    "host_condition": Trait.CIRCUMSTANTIAL,
    "resource_hog": Trait.CIRCUMSTANTIAL,
    "dead_address": Trait.CIRCUMSTANTIAL,
    "stopped": Trait.DOWN,
    "crash_loop": Trait.DOWN,
    "probe_failing": Trait.DOWN,
    "not_ready": Trait.DOWN,
    "unknown_address": Trait.UNCONFIRMED,
    "commit": Trait.COMMIT,
    "database_down": Trait.DOWN,
    "database_hung": Trait.DOWN,
    "database_not_ready": Trait.DOWN | Trait.DECISIVE,
    "database_restarted": Trait.STARTED,
    "blocking_session": Trait.DECISIVE,
    "blocking_command": Trait.DECISIVE,
    "connections_exhausted": Trait.DECISIVE,
    "writes_refused": Trait.DECISIVE,
    "replication_stopped": Trait.DECISIVE,
    "database_condition": Trait.CIRCUMSTANTIAL,
    "connections_high": Trait.OFTEN_A_VICTIM,
    "replication_lag": Trait.BACKLOG,
    "evictions": Trait.CACHE_MISSES,
}
_PLAIN = {
    "logs": "silence request_shift unit_down pattern match lines",
    "metrics": "steady starved call_graph",
    "traces": "span own_time outside_time failed_calls stopped_calls",
    "changes": """
        aws_change deploy flag change new_address audit_stopped opened_to_world root_used denial_burst
        admin_granted mfa_removed credentials_created
    """,
    "kubernetes": """
        autoscaler blocked_drain broken_route condition controller_down cpu_limit crash dns_settings event
        evicted image_pull job_failed mesh_fault missing_claim missing_reference missing_service
        mount_failure network_policy no_backend no_nodes node_daemon node_failure node_suspect node_warning
        object old_restart on_failed_node out_of_memory past_warning paused pending pods_refused
        port_conflict probe_flapping quota_exceeded quota_full readiness_gate readiness_probe restart
        rollout sandbox_failure scheduler_down service_port service_protocol service_selector start_failure
        stuck_rollout suspended unavailable unbound_claim unschedulable warning workload wrong_address
        zero_replicas
        liveness_probe startup_probe stuck_deletion reboot cordon
    """,
    "databases": "database_state database_risk database_session slow_statement",
    "host": """
        host_state host_risk unanswered_calls peer_difference process_started config_edit package_change
        host_reboot
    """,
    "runbooks": "runbook",
    "questions": "table impact last_lines",
    "agents": "outside nothing_found",
}

KINDS = {kind: Trait.NONE for kinds in _PLAIN.values() for kind in kinds.split()} | _WITH_TRAITS
