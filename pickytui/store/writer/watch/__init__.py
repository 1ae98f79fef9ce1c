"""Revisits, and the changes that they find."""
