"""Words, sentences and questions as people write them. Nothing here needs a model."""
