"""Search indexes. They follow SQL, and can be rebuilt from it without embedding anything again."""
