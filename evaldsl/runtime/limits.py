"""The sizes past which input is refused. docs/limits.md states them for users."""

SCRIPT_BYTES = 2_000_000
NESTING = 100
CLASSES = 1_000
MODELS = 1_000
BINS = 1_000
"""The intervals of `discretize`."""
SLICES = 200
"""The subgroups of one column after `by`."""
FITS = 1_000_000
"""The fits of one model in one test. Leave-one-out that needs no refit counts as one."""
PREDICTION_BYTES = 12_000_000_000
"""The memory for the predictions of a script, which leaves room for the tables on a machine with 16 GB."""
DATA_BYTES = 4_000_000_000
UNPACKED_BYTES = 1_000_000_000
"""The size of a gzip or XLSX file after decompression."""
COLUMNS = 100_000
CELLS = 500_000_000
"""The rows times the columns of a table."""
SHEET_CELLS = 5_000_000
"""The area of the rectangle round the filled cells of a spreadsheet that is nearly empty."""
FAULTS = 50
"""The errors that are listed for one script."""
PICTURE_BYTES = 50_000_000
PICTURE_PIXELS = 64_000_000
ROSTER_BYTES = 100_000_000
"""The size of a roster or of review.csv."""
SUBMISSION_BYTES = 500_000
"""The size of one student's text file, or of a document's text. A larger one goes to review."""
DOCUMENT_BYTES = 50_000_000
"""The size of a submitted Word, OpenDocument, PDF or notebook file."""
DOCUMENT_XML_BYTES = 10_000_000
"""What is unpacked from a Word or OpenDocument file, whose pictures stay packed."""
DOCUMENT_PARTS = 5_000
PDF_PAGES = 100
PDF_SECONDS = 60
SHOWN_FILE_BYTES = 100_000_000
"""The size of a student's file that the web interface shows."""
SUBMISSION_FILES = 100_000
ALL_SUBMISSIONS_BYTES = 500_000_000
"""The text read from one zip or folder."""
RULES = 5_000
"""The rules in one model."""
STATEMENTS = 10_000
TOKENS = 100_000
"""The tokens in a script. A pasted table counts as one."""
PAIRS = 5_000
"""The pairs of models in one `compare`."""
REPEATS = 10_000
