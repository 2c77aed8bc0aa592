"""Judging a fit: what was found, and what is doubtful."""
