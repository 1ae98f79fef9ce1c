"""The user's own code: what it is given, and how it is run. It never runs on the engine's loop."""
