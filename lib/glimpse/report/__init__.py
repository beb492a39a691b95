"""Numbers to files: results, findings, tables and plots."""

from glimpse.report.findings import Claim, Finding, Question, rank1_gain
from glimpse.report.results import Row

__all__ = ["Claim", "Finding", "Question", "Row", "rank1_gain"]
