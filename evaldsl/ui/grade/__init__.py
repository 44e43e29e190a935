"""The page on which assignments are dealt, graded and reviewed."""
