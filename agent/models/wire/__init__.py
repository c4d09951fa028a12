"""One OpenAI-compatible endpoint: its requests, its replies and its refusals."""
