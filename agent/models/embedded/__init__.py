"""A small local model, served by llama.cpp in a child process behind the same client as any other."""
