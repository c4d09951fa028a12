"""What a strategy can use besides a model: web search and a Python sandbox."""
