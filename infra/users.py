"""Who may call a JWT runtime: a Cognito user pool, and the Gateway as its front door."""

from aws_cdk import CfnOutput, Duration, Fn, RemovalPolicy, Stack
from aws_cdk import aws_bedrockagentcore as agentcore
from aws_cdk import aws_cognito as cognito
from constructs import Construct

from infra.parts import service_role

_TARGET = "runtime"


class Users(Construct):
    def __init__(self, scope: Stack, name: str) -> None:
        super().__init__(scope, name)
        self._stack = scope
        self.pool = cognito.UserPool(
            self,
            "Pool",
            self_sign_up_enabled=False,
            account_recovery=cognito.AccountRecovery.NONE,
            password_policy=cognito.PasswordPolicy(min_length=14),
            mfa=cognito.Mfa.OPTIONAL,
            mfa_second_factor=cognito.MfaSecondFactor(otp=True, sms=False),
            removal_policy=RemovalPolicy.DESTROY,
        )
        self.client = self.pool.add_client(
            "Client",
            auth_flows=cognito.AuthFlow(user_password=True),
            disable_o_auth=True,
            prevent_user_existence_errors=True,
            access_token_validity=Duration.hours(1),
            refresh_token_validity=Duration.days(7),
        )
        CfnOutput(scope, "CognitoPool", value=self.pool.user_pool_id)
        CfnOutput(scope, "CognitoClient", value=self.client.user_pool_client_id)

    def add_front_door(self, runtime: agentcore.Runtime) -> None:
        """A gateway of its own, since one that speaks MCP takes no runtime as a target."""
        gateway, target = agentcore.CfnGateway, agentcore.CfnGatewayTarget
        door = gateway(
            self,
            "FrontDoor",
            name=f"{self._stack.stack_name}-door",
            role_arn=service_role(self, "FrontDoorRole", "bedrock-agentcore").role_arn,
            authorizer_type="CUSTOM_JWT",
            authorizer_configuration=gateway.AuthorizerConfigurationProperty(
                custom_jwt_authorizer=gateway.CustomJWTAuthorizerConfigurationProperty(
                    discovery_url=f"{self.pool.user_pool_provider_url}/.well-known/openid-configuration",
                    allowed_clients=[self.client.user_pool_client_id],  # access tokens have no audience
                )
            ),
        )
        target(
            self,
            "FrontDoorTarget",
            name=_TARGET,
            gateway_identifier=door.attr_gateway_identifier,
            target_configuration=target.TargetConfigurationProperty(
                http=target.HttpTargetConfigurationProperty(
                    agentcore_runtime=target.RuntimeTargetConfigurationProperty(arn=runtime.agent_runtime_arn)
                )
            ),
            # The runtime gets the user's own token, and so still tells users apart.
            credential_provider_configurations=[
                target.CredentialProviderConfigurationProperty(credential_provider_type="JWT_PASSTHROUGH")
            ],
        )
        host = Fn.select(2, Fn.split("/", door.attr_gateway_url))
        CfnOutput(self._stack, "FrontDoorUrl", value=f"https://{host}/{_TARGET}")
