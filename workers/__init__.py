"""Queueing jobs and running them. What each kind of job does is in `handlers`."""
