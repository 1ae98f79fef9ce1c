"""What search needs, worked out from the stored pages: the index of words and the ranks."""
