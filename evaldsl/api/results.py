"""The results of a script, with methods to look them up, tabulate, draw, print and save them."""

import os
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from evaldsl.api import frames
from evaldsl.api.output_checks import TABLE_FORMATS, check_chart_folder, check_charts, check_output
from evaldsl.data.io.atomic_write import save_all
from evaldsl.data.io.writers import write_table
from evaldsl.diagnostics import Message, error_language, translate
from evaldsl.engine.plan import Plan
from evaldsl.report.grouping import names_of
from evaldsl.results import flat_tables, json_export
from evaldsl.results.records import Comparison, Estimate, Outcome, Requirement, Result

if TYPE_CHECKING:
    import polars
    from matplotlib.figure import Figure

    from evaldsl.report.document import Block, Document
    from evaldsl.report.renderers.pdf import PdfEngine

PathLike = str | os.PathLike[str]


class Results(Sequence[Result]):
    """The results of a script, as frozen records in the order of the JSON.

    Printing it, or showing it in a notebook, gives the report. A pickle of it holds no model or feature.

    Example:
        >>> results = evaldsl.run("data weather.nominal; model oner; model majority; test loo as cv; compare")
        >>> [result.kind for result in results]
        ['estimate', 'estimate', 'comparison']
        >>> results["cv", "majority"].errors
        5
    """

    def __init__(self, plan: Plan, outcome: Outcome) -> None:
        self._plan, self._outcome = plan, outcome
        self.results = outcome.results

    def __len__(self) -> int:
        return len(self.results)

    def __getitem__(self, key: Any) -> Any:
        """Return a result by position, or by the names of its statement, model, table or measure."""
        if isinstance(key, int | slice):
            return self.results[key]
        wanted = {key} if isinstance(key, str) else set(key)
        found = [result for result in self.results if wanted <= names_of(result)]
        found = found if len(found) == 1 else [result for result in found if isinstance(result, Estimate)]
        if len(found) != 1:
            raise KeyError(translate(Message("call.which_result", names=sorted(wanted)), self.language))
        return found[0]

    @property
    def estimates(self) -> tuple[Estimate, ...]:
        return tuple(result for result in self.results if isinstance(result, Estimate))

    @property
    def comparisons(self) -> tuple[Comparison, ...]:
        return tuple(result for result in self.results if isinstance(result, Comparison))

    @property
    def warnings(self) -> list[dict[str, Any]]:
        """The warnings, in the form that they have in the JSON."""
        return json_export.warnings_to_dicts(self._outcome)

    @property
    def passed(self) -> bool:
        """Whether every `require` was met."""
        return all(result.met for result in self.results if isinstance(result, Requirement))

    @property
    def language(self) -> str:
        return self._outcome.language

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON output as dicts and lists."""
        return json_export.outcome_to_dict(self._outcome)

    def to_json(self) -> str:
        """Return the text that `evaldsl run --json` prints."""
        return json_export.outcome_to_json(self._outcome)

    def to_pandas(self) -> Any:
        """Return a pandas frame with a row for each test, data set, model and measure.

        Its columns are `test`, `data`, `model`, `measure`, `value`, `low`, `high` and `method`.

        Example:
            >>> table = evaldsl.run("given a = 12 errors in 40").to_pandas()
            >>> table.set_index("measure")["value"].to_dict()
            {'error': 0.3, 'accuracy': 0.7}
        """
        with error_language(self.language):
            return frames.measures_in_pandas(self.estimates)

    def to_polars(self) -> "polars.DataFrame":
        """Return the table of `to_pandas` as a polars frame."""
        return frames.measures_in_polars(self.estimates)

    def predictions(self, library: Literal["pandas", "polars"] | None = None) -> Any:
        """Return a frame with a row for each prediction of each tested model.

        Its columns are `test`, `data`, `model`, `repetition`, `fold`, `row`, `actual` and `predicted`, and
        then `p_CLASS` for probabilities or `score_CLASS` for other scores. Repetitions and folds count
        from 1, as in the report. `row` is a position in the tested table, and counts from 0.

        Args:
            library: The kind of frame. The default is pandas if it is installed, and otherwise polars.

        Example:
            >>> rows = evaldsl.run("data weather.nominal; model majority; test kfold 2").predictions("polars")
            >>> len(rows), rows["fold"].max(), (rows["actual"] != rows["predicted"]).sum()
            (14, 2, 5)
        """
        with error_language(self.language):
            return frames.predictions(self.estimates, self._class_values, library)

    def figure(self, chart: str = "roc", *names: str) -> "Figure":
        """Return a chart as a matplotlib figure. pyplot is not involved, so it needs no closing.

        Args:
            chart: The chart's name, such as `"roc"`, `"pr"`, `"calibration"`, `"folds"` or `"matrix"`.
            names: Names of a statement, table or model, to draw only the results that have them all.

        Example:
            >>> results = evaldsl.run("data weather.numeric; model bayes; test kfold 2")
            >>> results.figure("roc").savefig("roc.png")
        """
        from evaldsl.report.charts.by_name import find_chart

        with error_language(self.language):
            draw = find_chart(self._outcome.entries, chart, names)
        figure: Figure = draw(self.language)
        return figure

    def save(
        self,
        path: PathLike,
        templates: PathLike | None = None,
        *,
        pdf_engine: "PdfEngine | None" = None,
        figures: PathLike | None = None,
    ) -> None:
        """Write the report to a file, either completely or not at all.

        Args:
            path: The file to write. Its suffix, `.pdf`, `.html`, `.docx`, `.tex`, `.md` or `.json`, selects
                the format. With `.csv` or `.xlsx`, it gets the table of `to_pandas`. The charts of
                `x.tex` are written beside it, as `x-figure-1.pdf` and so on.
            templates: A folder of templates that replace the shipped ones of the same name.
            pdf_engine: `"weasyprint"` or `"plutoprint"`, to override the automatic choice.
            figures: A folder for the charts, as for `save_figures`. A Markdown report then links them.

        Example:
            >>> evaldsl.run("given a = 12 errors in 40").save("report.md")
            >>> "30.0%" in Path("report.md").read_text("utf-8")
            True
        """
        path, folder = Path(path), None if templates is None else Path(templates)
        with error_language(self.language):
            check_output(path, self._plan, folder)
            chart_folder = None if figures is None else Path(figures)
            files = {} if chart_folder is None else self._charts_in(chart_folder)
            check_charts(files, self._plan, [path])
            if path.suffix.lower() == ".json":
                files[path] = self.to_json().encode()
            elif path.suffix.lower() in TABLE_FORMATS:
                write_table(flat_tables.measure_table(self.estimates), path)
            else:
                from evaldsl.report.renderers.formats import report_files

                files |= report_files(self.document(), path, folder, pdf_engine, chart_folder)
                check_charts(files, self._plan)
            save_all(files)

    def save_figures(self, folder: PathLike) -> list[Path]:
        """Write each chart of the report as PDF, SVG and PNG, and return the paths.

        The files are named by the chart's number in the report.

        Example:
            >>> results = evaldsl.run("data weather.numeric; model bayes; model oner; test kfold 2")
            >>> [path.name for path in results.save_figures("charts")][:3]
            ['figure-1.pdf', 'figure-1.svg', 'figure-1.png']
        """
        with error_language(self.language):
            files = self._charts_in(Path(folder))
            check_charts(files, self._plan)
            save_all(files)
        return list(files)

    def _charts_in(self, folder: Path) -> dict[Path, bytes]:
        check_chart_folder(folder)
        return {folder / name: content for name, content in self._chart_files.items()}

    @cached_property
    def _chart_files(self) -> dict[str, bytes]:
        from evaldsl.report.renderers.formats import chart_files

        return dict(chart_files(self.document()))

    def document(self, brief: bool = False) -> "Document":
        """Return the report as a format-independent document. The terminal shows the brief one."""
        from evaldsl.report.composer import compose
        from evaldsl.report.document import Heading

        report = compose(self._outcome, brief)
        if not self._key_section:
            return report
        rest = () if isinstance(report.blocks[0], Heading) else (Heading(Message("report.conclusions")),)
        return report._replace(blocks=(*self._key_section, *rest, *report.blocks))

    @cached_property
    def _key_section(self) -> "tuple[Block, ...]":
        if not self._plan.questions:
            return ()
        from evaldsl.classroom.documents.solutions import key_section
        from evaldsl.classroom.variants.solved_variant import SolvedVariant

        return key_section(SolvedVariant(self._plan, self._outcome.entries))

    @cached_property
    def _class_values(self) -> dict[str, Any]:
        return frames.class_values(self._plan, self.estimates)

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the plan's steps, which hold the tables and the caller's estimators."""
        plan = self._plan._replace(steps=(), dependencies=(), samples=())
        return vars(self) | {
            "_key_section": self._key_section,
            "_class_values": self._class_values,
            "_plan": plan,
        }

    def __repr__(self) -> str:
        counts = Counter(result.kind for result in self.results) + Counter(warning=len(self.warnings))
        return f"<Results: {', '.join(f'{kind}s={count}' for kind, count in counts.items())}>"

    def _repr_pretty_(self, printer: Any, is_cycle: bool) -> None:
        """Show the report in IPython's terminal, as a notebook does."""
        printer.text(str(self))

    def __str__(self) -> str:
        from evaldsl.report.renderers.formats import plain_text

        return plain_text(self.document(brief=True))

    def _repr_html_(self) -> str:
        from evaldsl.report.renderers.formats import fragment

        return fragment(self.document())
