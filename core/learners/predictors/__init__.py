"""Fitted learners as plain arrays, each callable on (samples, features)."""
