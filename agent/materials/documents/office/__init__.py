"""Word and PowerPoint, read from their XML."""
