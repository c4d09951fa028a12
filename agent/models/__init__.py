"""The OpenAI-compatible client, provider profiles and the embedded model."""
