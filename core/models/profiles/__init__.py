"""What each known model can do, and is trusted for.

A model is told by its weights, since a copy in a folder can have any name.
"""
