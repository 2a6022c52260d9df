"""The analysis of a user's table, the sections of its report, and the files beside the page."""
