"""Looking after a workspace: models, exchange, backups and settings."""
