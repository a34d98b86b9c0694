"""How likely a kind of change is to break something. It says nothing of when the change was made."""

import re

from mcp_servers.analysis.changes.settings import Setting
from mcp_servers.evidence.changes import RecordedChange
from mcp_servers.evidence.trail import TrailRecord

ROUTINE = 0.02
_ADDITION = 0.2
_UNKNOWN = 0.4
_EDIT = 0.6
_RELEASE = 0.75
_CUT = 0.85

_ROUTINE_NOUNS = re.compile(
    r"Tags?(?![a-z])|Tagging|LogStream|LogEvents|MetricData|Dashboard|Alarm|Snapshot|Backup|Session"
    r"|Login$|Token|Query|InstanceInformation|Inventory|Compliance|Evaluations|AssociationStatus|Heartbeat"
    r"|ChangeSet$|LayerUpload|LayerPart|Multipart|RetentionPolicy|StateChange|Report|Export|Trace|Telemetry"
    r"|^(Object|Item|Message|Record|Event|Grant|Execution|Build|Task|Job|JobRun|Image|NetworkInterface)s?$"
)
_ROUTINE_VERBS = re.compile(
    r"Tag|Untag|Console|Switch|Authenticate|Federate|Invoke|Assume|Renew|Initiate|Respond"
)
_BY_VERB = (
    (_CUT, r"Delete|Terminate|Revoke|Detach|Disable|Deregister|Disassociate|Remove|Stop|Deactivate|Purge"),
    (_CUT, r"Release|Suspend|Reboot|Restart|Failover|Reject|Unassign|Block|Pause|Decrease|Withdraw"),
    (_EDIT, r"Update|Modify|Put|Set|Change|Replace|Rotate|Reset|Restore|Promote|Apply|Upgrade|Execute|Swap"),
    (
        _ADDITION,
        r"Create|Add|Authorize|Allocate|Register|Run|Start|Enable|Import|Copy|Upload|Increase|Request",
    ),
)
_RELEASES = re.compile(
    r"Deploy|FunctionCode|InstanceRefresh|ExecuteChangeSet|PipelineExecution"
    r"|^Update(Stack|Service|Alias|Environment)$"
)
_TAKES_AWAY = re.compile(
    r'"Effect"\s*:\s*"Deny"|^(deny|inactive|disabled)$|:policy/.{0,40}(Deny|Quarantine)', re.IGNORECASE
)
_HARMLESS_NOTE = re.compile(
    r"(?i)\b(docs?|documentation|readme|typo|comments?|copy|wording|dashboards?|tags?|labels?) only\b"
    r"|^(docs?|chore|test|style)(\(\w+\))?:|\b(dry.run|no.op)\b"
)
_FLAG_NOTE = re.compile(r"(?i)\b(flags?|toggled?|experiment)\b")
_DEPLOY_NOTE = re.compile(r"(?i)\b(deploy\w*|releas\w+|roll(ed|ing)? ?(out|back)|upgrad\w+|image|v?\d+\.\d+)")


def is_release(call: TrailRecord) -> bool:
    return bool(_RELEASES.search(call.action)) and call.verb_and_noun[0] not in ("Delete", "Stop")


def call_risk(call: TrailRecord, settings: list[Setting]) -> float:
    """From 0 to 1. Scaling that AWS does by itself follows trouble more often than it causes it."""
    risk = _risk(call, settings)
    return risk / 2 if "autoscaling" in call.address and risk > ROUTINE else risk


def _risk(call: TrailRecord, settings: list[Setting]) -> float:
    verb, noun = call.verb_and_noun
    if call.error:
        return 0.0
    if _ROUTINE_VERBS.fullmatch(verb):
        return ROUTINE
    if is_release(call) and not any(setting.is_capacity for setting in settings):
        return _RELEASE
    if _ROUTINE_NOUNS.search(noun) and verb != "Revoke":
        return ROUTINE
    if any(setting.is_cut for setting in settings) or call.action == "ScheduleKeyDeletion":
        return _CUT
    if any(s.is_raised for s in settings) and all(s.is_raised or s.is_unchanged for s in settings):
        return _ADDITION
    if any(_TAKES_AWAY.search(value) for _, value in call.parameters):
        return _CUT
    if call.service == "organizations" or call.action == "CreatePolicyVersion":  # rights may narrow
        return _EDIT
    risk = next((risk for risk, verbs in _BY_VERB if re.fullmatch(verbs, verb)), _UNKNOWN)
    if (risk == _EDIT or verb == "Register") and any(setting.is_capacity for setting in settings):
        return _RELEASE
    return risk


def note_kind(note: RecordedChange) -> str:
    return (
        "flag" if _FLAG_NOTE.search(note.what) else "deploy" if _DEPLOY_NOTE.search(note.what) else "change"
    )


def note_risk(note: RecordedChange) -> float:
    return _ADDITION if _HARMLESS_NOTE.search(note.what) else _RELEASE
