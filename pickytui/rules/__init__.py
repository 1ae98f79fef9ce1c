"""Decisions as pure functions: no network, no file and no clock of their own."""
