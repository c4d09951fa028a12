"""Working through a stored run's trials."""
