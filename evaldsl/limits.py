"""The sizes past which input is refused. docs/limits.md states them for users."""

SCRIPT_BYTES = 2_000_000
NESTING = 100
CLASSES = 1_000
MODELS = 1_000
FITS = 1_000_000
"""Per test and model. Leave-one-out that needs no refit counts as one."""
PREDICTIONS = 200_000_000
"""Per test and model: rows tested × repetitions."""
