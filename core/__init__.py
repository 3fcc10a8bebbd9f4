"""Contracts, settings, the store, the models and the answer pipeline."""
