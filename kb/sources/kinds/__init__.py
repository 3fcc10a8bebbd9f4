"""A module for each kind of source. Each is a `Connector`, and is found by being here."""
