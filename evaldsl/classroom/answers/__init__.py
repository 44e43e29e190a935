"""Reads what students type: the labelled answers of a submission, and each answer by its kind."""
