"""Judging any agent against par: benchmarks, survival, statistics, reports, records and their review."""

from blockenv.evaluation.batch_policy import BatchPolicy
from blockenv.evaluation.benchmark import evaluate
from blockenv.evaluation.boards import validation_boards
from blockenv.evaluation.comparison import Comparison, compare
from blockenv.evaluation.errors import AgentError, Interrupted
from blockenv.evaluation.game_log import GameLog, read_log
from blockenv.evaluation.record import read_record, save_record
from blockenv.evaluation.reports import read_report, write_report
from blockenv.evaluation.result import GameResult, Result
from blockenv.evaluation.reviews import Review, review
from blockenv.evaluation.statistics import Estimate
from blockenv.evaluation.survival import Survival, measure_survival

__all__ = [
    "AgentError",
    "BatchPolicy",
    "Comparison",
    "Estimate",
    "GameLog",
    "GameResult",
    "Interrupted",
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
