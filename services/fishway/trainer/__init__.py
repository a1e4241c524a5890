"""Training the models, and learning species. Only this package imports torch."""
