"""Answering a repeated question once."""
