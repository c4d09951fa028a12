"""What the machine provides: child processes, memory and the way out to the network."""
