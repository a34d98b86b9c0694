"""The Bedrock Guardrail on what goes to the model and what comes back."""

from aws_cdk import Stack
from aws_cdk import aws_bedrock as bedrock
from constructs import Construct

_SECRETS = ("AWS_SECRET_KEY", "CREDIT_DEBIT_CARD_NUMBER", "PASSWORD")


class Guardrail(Construct):
    """It has no topic or violence filters: logs are full of kills, attacks and aborted children."""

    def __init__(self, scope: Stack, name: str) -> None:
        super().__init__(scope, name)
        rail = bedrock.CfnGuardrail
        attack = rail.ContentFilterConfigProperty(
            type="PROMPT_ATTACK", input_strength="LOW", output_strength="NONE"
        )
        secrets = [rail.PiiEntityConfigProperty(type=kind, action="ANONYMIZE") for kind in _SECRETS]
        grounding = rail.ContextualGroundingFilterConfigProperty(type="GROUNDING", threshold=0.5)
        self.rail = rail(
            self,
            "Rail",
            name=f"{scope.stack_name}-guardrail",
            blocked_input_messaging="The guardrail kept this request from the model.",
            blocked_outputs_messaging="The guardrail held back the model's reply.",
            content_policy_config=rail.ContentPolicyConfigProperty(filters_config=[attack]),
            sensitive_information_policy_config=rail.SensitiveInformationPolicyConfigProperty(
                pii_entities_config=secrets
            ),
            contextual_grounding_policy_config=rail.ContextualGroundingPolicyConfigProperty(
                filters_config=[grounding]
            ),
        )
