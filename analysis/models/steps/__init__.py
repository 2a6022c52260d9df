"""The steps that can come before a method: logs, screening and selection."""
