"""A table arranged for fitting: its checks, its groups, its units and its terms."""
