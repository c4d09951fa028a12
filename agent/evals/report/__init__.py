"""A run's summary as a message and as files."""

from agent.evals.report.files import prepare_reports, write_reports
from agent.evals.report.published import comparison_as_json, run_as_json
from agent.evals.report.text import SectionedText, changes, contents, scores

__all__ = [
    "SectionedText",
    "changes",
    "comparison_as_json",
    "contents",
    "prepare_reports",
    "run_as_json",
    "scores",
    "write_reports",
]
