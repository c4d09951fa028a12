"""A run's summary as a message and as files."""

from agent.evals.report.files import write_reports
from agent.evals.report.text import changes, scores

__all__ = ["changes", "scores", "write_reports"]
