"""From leaf to canopy: PROSPECT, 4SAIL, and what real pixels add to them."""
