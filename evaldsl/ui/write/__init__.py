"""The page on which scripts are written and run."""
