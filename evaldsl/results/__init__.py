"""Predictions and given figures to results."""
