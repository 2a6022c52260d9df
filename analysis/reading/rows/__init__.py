"""Which rows are analysed, and which of them belong together."""
