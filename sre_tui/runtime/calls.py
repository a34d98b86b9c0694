"""The AWS calls that a runtime makes for itself. The stack grants these, and the clients allow no others."""

BOARD_CALLS = {"dynamodb": ("PutItem", "Query")}
MEMORY_CALLS = {"bedrock-agentcore": ("CreateEvent", "RetrieveMemoryRecords")}
MEMORY_NAMESPACE = "/summaries/{actorId}/{sessionId}/"
