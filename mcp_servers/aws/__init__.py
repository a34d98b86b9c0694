"""Live AWS sources. Importing this package opens no connection and does not load boto3."""
