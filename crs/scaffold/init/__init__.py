"""`crs init`: a challenge made of an ordinary repository."""
