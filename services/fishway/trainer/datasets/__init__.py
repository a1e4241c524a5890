"""Boxed pictures, in the layouts that labelling tools use. Nothing here needs torch."""
