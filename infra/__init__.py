"""The CDK app that deploys sre-tui to Amazon Bedrock AgentCore. It runs in an environment of its own."""
