"""Estimators in scikit-learn's style. Each is imported from its own module, when needed."""
