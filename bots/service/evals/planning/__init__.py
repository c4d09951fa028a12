"""From arguments to a stored run that is ready to start."""
