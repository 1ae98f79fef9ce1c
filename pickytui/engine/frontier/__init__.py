"""Whose turn it is. Nothing here waits or touches the store: it is given values and a clock."""
