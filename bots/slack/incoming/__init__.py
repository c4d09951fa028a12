"""From Slack's events and history to the core's messages."""
