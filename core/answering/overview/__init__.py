"""Requests about whole documents: what is there, and what one of them says."""
