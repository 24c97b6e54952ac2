"""Water demand, plots, field statistics and zones."""
