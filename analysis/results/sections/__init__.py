"""The results notebook's sentences, tables and plots: a file for each section."""
