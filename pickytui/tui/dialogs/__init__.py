"""What opens above a screen to ask or to explain."""
