"""What the reader says of a table: its notes, its cautions and its refusals."""
