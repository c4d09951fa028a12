"""Everyday questions of a team's kind. A model wrote them, and each gold is computed beside its question."""

from benchmarks.accuracy.everyday.first import FIRST
from benchmarks.accuracy.everyday.second import SECOND

PARTS = (FIRST, SECOND)
