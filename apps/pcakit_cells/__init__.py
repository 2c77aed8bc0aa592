"""Single-cell quality control, with verdicts on what the PCA shows."""
