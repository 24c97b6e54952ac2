"""Radiance and counts to reflectance: one file a method. Each gives a new, lazy Cube."""
