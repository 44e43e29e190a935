"""Handouts, answer sheets, keys, feedback and the summary."""
