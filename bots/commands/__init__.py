"""/kb and /define, written once for Slack, Discord and the terminal."""
