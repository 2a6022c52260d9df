"""What the user supplies: parameters, files and tables."""
