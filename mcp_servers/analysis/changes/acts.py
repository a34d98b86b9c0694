"""Single calls that an intruder needs and an operator seldom does."""

import re
from dataclasses import dataclass

from mcp_servers.analysis.changes.grants import rules, statements
from mcp_servers.evidence.trail import TrailRecord, field

_BLINDING = re.compile(
    r"cloudtrail:(StopLogging|DeleteTrail|DeleteEventDataStore|StopEventDataStoreIngestion)"
    r"|guardduty:(DeleteDetector|DeleteMembers|Disassociate\w+|StopMonitoringMembers)"
    r"|config:((Stop|Delete)ConfigurationRecorder|DeleteDeliveryChannel)|ec2:DeleteFlowLogs"
    r"|securityhub:DisableSecurityHub|macie2:DisableMacie|access-analyzer:DeleteAnalyzer"
    r"|organizations:LeaveOrganization"
)
_FOOTHOLD = re.compile(
    r"iam:(Create(User|AccessKey|LoginProfile|Role|PolicyVersion|\w+Provider)|Update(LoginProfile|AssumeRolePolicy)"
    r"|(Attach|Put)(User|Role|Group)Policy|AddUserToGroup|SetDefaultPolicyVersion|DeactivateMFADevice)"
    r"|ec2:((Create|Import)KeyPair|RunInstances|RequestSpot\w+|GetPasswordData)|sts:GetFederationToken"
    r"|ssm:SendCommand|lambda:CreateFunction|secretsmanager:(Batch)?GetSecretValue"
)
_SHARING = re.compile(r"Modify(DB|DBCluster)?(Snapshot|Image)Attribute")
_ADMIN_POLICIES = ("/AdministratorAccess", "/IAMFullAccess")
_NEW_CREDENTIALS = ("CreateAccessKey", "CreateLoginProfile", "UpdateLoginProfile")
_WEB_PORTS = ("80", "443")


@dataclass(frozen=True)
class Act:
    kind: str
    did: str
    """What the caller did, with {} for the resource."""
    strength: float


def suspicious_act(call: TrailRecord) -> Act | None:
    """What a call that succeeded did to weaken the account, if anything."""
    if call.error or not call.writes:
        return None
    if _blinds(call):
        return Act("audit_stopped", "Stopped audit logging on {}", 0.9)
    if call.verb_and_noun[0] in ("Authorize", "Modify") and "Egress" not in call.action:
        for rule in rules(call):
            if rule.is_public and rule.ports not in _WEB_PORTS and not rule.protocol.startswith("icmp"):
                return Act("opened_to_world", f"Opened {{}} to the world: {rule.describe(False, {})}", 0.7)
    policy = statements(call)
    if any(statement.is_public for statement in policy) or _shares_publicly(call):
        return Act("opened_to_world", "Opened {} to the public", 0.75)
    attaches_admin = call.action.startswith("Attach") and any(
        value.endswith(_ADMIN_POLICIES) for _, value in call.parameters
    )
    if attaches_admin or any(statement.is_admin for statement in policy):
        return Act("admin_granted", "Granted administrator rights to {}", 0.6)
    if "PublicAccessBlock" in call.action and (call.action.startswith("Delete") or _sets(call, "", "false")):
        return Act("opened_to_world", "Lifted the block on public access to {}", 0.55)
    if call.action == "DeactivateMFADevice":
        return Act("mfa_removed", "Removed the MFA device of {}", 0.45)
    if call.action in _NEW_CREDENTIALS and field(call.payload.request, "userName") not in (
        "",
        call.principal,
    ):
        return Act("credentials_created", "Made credentials for another user, {}", 0.3)
    return None


def gains_foothold(call: TrailRecord) -> bool:
    """Whether it asks for privilege, persistence, secrets or compute. Harmless from a known address."""
    return bool(_FOOTHOLD.fullmatch(f"{call.service}:{call.action}"))


def _blinds(call: TrailRecord) -> bool:
    switched_off = call.action == "UpdateDetector" and _sets(call, "enable", "false")
    return switched_off or bool(_BLINDING.fullmatch(f"{call.service}:{call.action}"))


def _shares_publicly(call: TrailRecord) -> bool:
    if _SHARING.fullmatch(call.action):
        return any(value == "all" and "add" in "".join(path).lower() for path, value in call.parameters)
    if call.action.endswith("Acl"):
        return any(
            value.endswith(("/AllUsers", "/AuthenticatedUsers")) or value.startswith("public-read")
            for _, value in call.parameters
        )
    if call.action == "AddPermission":
        limited = any(path[-1].startswith(("source", "principalOrg")) for path, _ in call.parameters)
        return _sets(call, "principal", "*") and not limited
    return call.action.startswith("Modify") and _sets(call, "publiclyAccessible", "true")


def _sets(call: TrailRecord, key_ending: str, wanted: str) -> bool:
    return any(path[-1].endswith(key_ending) and value == wanted for path, value in call.parameters)
