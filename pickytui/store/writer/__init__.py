"""What the engine reads and commits. Commands use the same code to add and judge URLs."""
