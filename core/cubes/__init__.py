"""Rasters: one reader a format, the block loop, the writer, radiance to reflectance."""
