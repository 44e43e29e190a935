"""Which rows train and which are tested."""
