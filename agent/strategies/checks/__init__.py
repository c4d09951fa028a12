"""The ways to check an attempt. Each sets a status from what it found, never from what a model claims."""
