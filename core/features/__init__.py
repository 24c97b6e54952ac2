"""What a learner sees of a spectrum: bands, derivatives, normalisations, indices."""
