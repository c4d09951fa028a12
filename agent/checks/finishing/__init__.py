"""What code puts round a checked reply, or takes off it, before a person reads it."""
