"""Learners and fixed models."""
