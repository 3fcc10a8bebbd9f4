"""The parts of the Google Drive source, which `kb.sources.kinds.drive` puts together."""
