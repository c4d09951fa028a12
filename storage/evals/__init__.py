"""What evals keep: runs, results, baselines and the team's own questions."""
