"""A polite web crawler that you can watch, steer and question."""

__version__ = "0.1.0"
