"""Which worker is alive, and which hosts it has."""
