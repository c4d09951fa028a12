"""Reading stored runs, as one audience may see them."""
