"""The app contract, and the command line and workflow that are built from it.

This package is imported before ``--help`` can answer, so what is heavy is imported late.
"""
