"""A file of any format as cells of text, below their header."""
