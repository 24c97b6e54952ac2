"""One file a learner: a fit to plain arrays, and a fast predictor over them."""
