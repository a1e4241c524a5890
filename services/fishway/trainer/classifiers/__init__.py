"""Convolutional classifiers of sound and of species: training, explaining and pruning them."""
