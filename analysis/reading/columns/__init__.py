"""What each column holds, and which columns are predictors."""
