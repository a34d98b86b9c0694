"""The [runtime] section of the settings."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class RuntimeSettings:
    cognito_client: str = ""
    """With an app client's id, the runtime is called with the user's Cognito token instead of SigV4."""
    cognito_pool: str = ""
    """That client's user pool, such as eu-west-1_AbCdEfGhI."""
    stall_seconds: float = 15
    """How long a client bears with a silent stream. A server sends a heartbeat every two seconds."""
    reconnect_seconds: float = 10
    """How long a client tries to pick up a broken stream."""

    grace_seconds: float = 300
    """How long a server lets an investigation go on with nobody listening."""
    max_running: int = 32
    """Investigations at work at once. One more is refused with HTTP 429."""
    max_kept: int = 64
    """Idle investigations that a server keeps for follow-ups. The longest idle goes first."""
    table: str = ""
    """A DynamoDB table for each investigation's findings."""
    table_days: float = 30
    """How long the table keeps them."""
    memory: str = ""
    """The id of an AgentCore Memory, for conversation summaries."""
