"""The result records, and the code that builds them from predictions and given values."""
