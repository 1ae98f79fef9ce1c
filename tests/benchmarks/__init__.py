"""Measurements, run by hand: python -m tests.benchmarks.NAME. The manual's page on speed has the method."""
