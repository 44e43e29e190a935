"""Nearest neighbours: a cheap search draws up a shortlist, and exact distances decide."""
