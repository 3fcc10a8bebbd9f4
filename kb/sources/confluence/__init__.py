"""The parts of the Confluence connector, which is `kb.sources.kinds.confluence`."""
