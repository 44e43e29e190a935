"""Turns the documents that students hand in into plain lines. Nothing in them is run or fetched."""
