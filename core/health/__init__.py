"""Knowing which services are failing, and not waiting on those."""
