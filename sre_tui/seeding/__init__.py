"""Loads a scenario into CloudWatch and DynamoDB. Nothing else in the program writes to a data source."""
