"""Finding the answer in a reply and comparing it with another. Voting and grading share this."""
