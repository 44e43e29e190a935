"""Checks a script into a plan, and runs the plan."""
