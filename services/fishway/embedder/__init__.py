"""Re-ID vectors, species and search."""
