"""Results are frozen records whose fields are the JSON keys.

A field made with `unlisted` is only for reports, comparisons and grading. The measures are kept in
one mapping, and appear as attributes and as keys of the JSON.
"""

from evaldsl.results.records.base import Result
from evaldsl.results.records.comparison import Comparison, Probabilities, Ranking
from evaldsl.results.records.description import (
    AttributeErrors,
    ColumnRole,
    ColumnSummary,
    Description,
    TableSummary,
)
from evaldsl.results.records.estimate import (
    UNBOUNDED,
    Bounds,
    ClassMeasures,
    CurvePoint,
    Estimate,
    Interval,
    Slice,
    SliceTest,
    ThresholdRow,
    TuningPoint,
)
from evaldsl.results.records.outcome import DataUsed, Entry, ModelUsed, Outcome, Passage
from evaldsl.results.records.plan_and_requirement import Requirement, SamplePlan
from evaldsl.results.records.prediction import Neighbour, PredictedInstance, Prediction

__all__ = [
    "UNBOUNDED",
    "AttributeErrors",
    "Bounds",
    "ClassMeasures",
    "ColumnRole",
    "ColumnSummary",
    "Comparison",
    "CurvePoint",
    "DataUsed",
    "Description",
    "Entry",
    "Estimate",
    "Interval",
    "ModelUsed",
    "Neighbour",
    "Outcome",
    "Passage",
    "PredictedInstance",
    "Prediction",
    "Probabilities",
    "Ranking",
    "Requirement",
    "Result",
    "SamplePlan",
    "Slice",
    "SliceTest",
    "TableSummary",
    "ThresholdRow",
    "TuningPoint",
]
