"""A module for each kind of source, which is found by being here. Its name is stored as the source's kind.

To add a kind, write a module with the functions `locate` and `listed`, which `Connector` in
kb/sources/connector.py describes. `calendar.py` is a short example, and `notion.py` is one with credentials.
Fetching what has changed, indexing it and removing what has gone are shared.
"""
