"""The engine: events, the tool gate, the ledger, the sweep, the ranking and the model stages."""
