"""Ways in and out: Slack, Discord, and what they share."""
