"""A model over a cube: masks, status and the map's bands."""
