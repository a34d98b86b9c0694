"""The Gateway, with the runbooks server as its Lambda target."""

import json
from pathlib import Path
from typing import Any

from aws_cdk import CfnOutput, Duration, RemovalPolicy, Stack
from aws_cdk import aws_bedrockagentcore as agentcore
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_logs as logs
from constructs import Construct

from infra.bundle import HERE, PYTHON
from infra.knowledge_base import KnowledgeBase
from infra.parts import allow, service_role, table


class Tools(Construct):
    def __init__(self, scope: Stack, name: str, code: Path, knowledge_base: bool) -> None:
        super().__init__(scope, name)
        runbooks = table(self, "Runbooks", "id")
        log = logs.LogGroup(
            self, "Log", retention=logs.RetentionDays.ONE_MONTH, removal_policy=RemovalPolicy.DESTROY
        )
        function = lambda_.Function(
            self,
            "Function",
            code=lambda_.Code.from_asset(str(code)),
            handler="sre_tui.runtime.lambda_target.handler",
            runtime=lambda_.Runtime(f"python{PYTHON}", lambda_.RuntimeFamily.PYTHON),
            architecture=lambda_.Architecture.ARM_64,
            memory_size=1769,  # one whole core
            timeout=Duration.seconds(50),
            role=iam.Role(self, "FunctionRole", assumed_by=iam.ServicePrincipal("lambda.amazonaws.com")),
            log_group=log,
            tracing=lambda_.Tracing.ACTIVE,
            environment={"SRE_TUI_CONFIG": "lambda.toml", "SRE_TUI_AWS__RUNBOOK_TABLE": runbooks.table_name},
        )
        log.grant_write(function)
        allow(function, ["dynamodb:Scan"], runbooks.table_arn)
        if knowledge_base:
            base = KnowledgeBase(scope, "KnowledgeBase").base
            function.add_environment("SRE_TUI_AWS__KNOWLEDGE_BASES", base.attr_knowledge_base_id)
            allow(function, ["bedrock:Retrieve"], base.attr_knowledge_base_arn)

        role = service_role(self, "GatewayRole", "bedrock-agentcore")
        self.gateway = agentcore.Gateway(
            self,
            "Gateway",
            gateway_name=f"{scope.stack_name}-tools",
            role=role,
            authorizer_configuration=agentcore.GatewayAuthorizer.using_aws_iam(),
            protocol_configuration=agentcore.GatewayProtocol.mcp(),
        )
        target = self.gateway.add_lambda_target(
            "RunbooksTarget",
            gateway_target_name="runbooks",
            lambda_function=function,
            tool_schema=agentcore.ToolSchema.from_inline(_tool_definitions()),
        )
        target.node.add_dependency(role)  # the Gateway tries the role's policy as it adds the target
        CfnOutput(scope, "RunbookTable", value=runbooks.table_name)


def _tool_definitions() -> list[agentcore.ToolDefinition]:
    """From a file, since the server cannot be imported here. A test holds the file to the server."""
    return [
        agentcore.ToolDefinition(
            name=tool["name"], description=tool["description"], input_schema=_schema(tool["inputSchema"])
        )
        for tool in json.loads((HERE / "runbook-tools.json").read_text())
    ]


def _schema(schema: dict[str, Any]) -> agentcore.SchemaDefinition:
    return agentcore.SchemaDefinition(
        type=agentcore.SchemaDefinitionType.of(schema["type"]),
        properties={name: _schema(part) for name, part in schema.get("properties", {}).items()} or None,
        required=schema.get("required"),
    )
