"""Small pieces that several constructs need."""

from aws_cdk import Aws, RemovalPolicy
from aws_cdk import aws_dynamodb as dynamodb
from aws_cdk import aws_iam as iam
from constructs import Construct


def service_role(scope: Construct, name: str, service: str) -> iam.Role:
    """A role with no rights yet, which `service` may take on behalf of this account alone."""
    ours = {"StringEquals": {"aws:SourceAccount": Aws.ACCOUNT_ID}}
    return iam.Role(scope, name, assumed_by=iam.ServicePrincipal(f"{service}.amazonaws.com", conditions=ours))


def allow(grantee: iam.IGrantable, actions: list[str], *resources: str) -> None:
    statement = iam.PolicyStatement(actions=actions, resources=list(resources))
    grantee.grant_principal.add_to_principal_policy(statement)


def table(
    scope: Construct, name: str, key: str, number: str | None = None, ttl: str | None = None
) -> dynamodb.Table:
    return dynamodb.Table(
        scope,
        name,
        partition_key=dynamodb.Attribute(name=key, type=dynamodb.AttributeType.STRING),
        sort_key=dynamodb.Attribute(name=number, type=dynamodb.AttributeType.NUMBER) if number else None,
        time_to_live_attribute=ttl,
        billing_mode=dynamodb.BillingMode.PAY_PER_REQUEST,
        removal_policy=RemovalPolicy.DESTROY,
    )
