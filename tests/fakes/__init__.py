"""Loopback servers that stand in for the outside world under the real SDKs."""
