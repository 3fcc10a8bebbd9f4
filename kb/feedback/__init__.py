"""Learning from what went unanswered: gaps, their grouping, and taught answers."""
