"""Searches that give the brute-force answers sooner. Notebook 08 explains them."""
