"""Translation to and from Telegram."""
