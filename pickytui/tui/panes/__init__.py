"""The lists on screen: for each, its rows, its columns and what its cursor points at."""
