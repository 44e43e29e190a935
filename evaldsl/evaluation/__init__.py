"""Learner × splits to predictions."""
