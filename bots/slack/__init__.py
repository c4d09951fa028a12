"""Translation to and from Slack."""
