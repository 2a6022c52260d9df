"""The command: it runs the notebooks, and writes the page or the worksheets to a folder."""
