"""Evaluation of any agent: benchmarks against par, survival, reports, and reviews of recorded games."""

from blockenv.evaluation.batch_policy import BatchPolicy
from blockenv.evaluation.benchmark import evaluate, validation_boards
from blockenv.evaluation.comparison import Comparison, compare
from blockenv.evaluation.records import read_log, read_record, save_record
from blockenv.evaluation.reports import read_report, write_report
from blockenv.evaluation.results import Result
from blockenv.evaluation.reviews import Mistake, Review, review
from blockenv.evaluation.rollout import AgentError, Interrupted
from blockenv.evaluation.statistics import Estimate
from blockenv.evaluation.survival import Survival, measure_survival

__all__ = [
    "AgentError",
    "BatchPolicy",
    "Comparison",
    "Estimate",
    "Interrupted",
    "Mistake",
    "Result",
    "Review",
    "Survival",
    "compare",
    "evaluate",
    "measure_survival",
    "read_log",
    "read_record",
    "read_report",
    "review",
    "save_record",
    "validation_boards",
    "write_report",
]
