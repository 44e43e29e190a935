"""The section of a `describe`: trained models in readable form, or a table's columns."""

from collections.abc import Iterator, Mapping, Sequence

from evaldsl.diagnostics import Message, Text
from evaldsl.learners.model_summary import ParameterTable, TreeNode
from evaldsl.report.charts import selection
from evaldsl.report.charts.tree_nodes import count_leaves
from evaldsl.report.document import Block, Cell, Code, Number, PictureFallback, Rows, Table, paragraph
from evaldsl.report.labels import column_headings, table_name, table_subject
from evaldsl.report.sections import items
from evaldsl.report.sections.context import ReportContext, Section
from evaldsl.report.sections.layout import MAX_TABLE_ROWS, limited_listing, limited_table
from evaldsl.report.sections.model_text import model_name, rule_text, test_text
from evaldsl.report.sections.remarks import aside, result_warnings
from evaldsl.report.text_formatting import shorten
from evaldsl.results.records import Description, TableSummary

MAX_MODELS = 6
MAX_LINES = 150
MAX_LINE_LENGTH = 300
MAX_DEPTH = 18
MAX_CLASSES = 7
MAX_TABLES = 3
KILOBYTE = 1000


def models_section(models: Sequence[Description], context: ReportContext) -> Section:
    first = models[0]
    is_trained = any(model.learn_seconds is not None for model in models)
    blocks: list[Block] = [_resources_table(models)] if is_trained else []
    blocks += result_warnings(models)
    for model in models if len(models) <= MAX_MODELS else ():
        if len(models) > 1:
            about = Message(
                "report.about", names=[model_name(model, models)], remark=model.model_summary.summary
            )
            blocks.append(paragraph(about))
        blocks += _model_blocks(model, context)
    if len(models) > MAX_MODELS:
        blocks += aside([Message("report.describe_fewer", most=MAX_MODELS)])
    blocks += items.blocks(models, context)
    names = list(dict.fromkeys(shorten(model.model) for model in models))
    key = "described_all" if len(models) > 1 else "described" if is_trained else "described_fixed"
    answer = Message(
        f"report.{key}", models=names, count=len(names), rows=first.rows, summary=first.model_summary.summary
    )
    return Section(Message("report.description", count=len(names)), answer, blocks, models, concludes=False)


def _resources_table(models: Sequence[Description]) -> Table:
    rows: Rows = []
    for model in models:
        times = [Number(_scaled(each, 1000), "1") for each in (model.learn_seconds, model.classify_seconds)]
        memory = [
            Number(_scaled(each, 1 / KILOBYTE), "0") for each in (model.learn_bytes, model.classify_bytes)
        ]
        rows.append([model_name(model, models), Number(model.size), Number(model.leaves), *times, *memory])
    uses = column_headings("learn_time", "classify_time", "learn_memory", "classify_memory")
    return limited_table(
        Message("report.caption.resources"), column_headings("model", "size", "leaves") + uses, rows
    )


def _scaled(value: float | None, factor: float) -> float | None:
    return None if value is None else value * factor


def _model_blocks(model: Description, context: ReportContext) -> Iterator[Block]:
    model_summary = model.model_summary
    pictures = context.charts(selection.for_description, model)
    yield from pictures
    if model_summary.tree:
        listing = tuple(_tree_blocks(model_summary.tree))
        yield from [PictureFallback(listing)] if pictures else listing
    if model_summary.rules:
        yield from limited_listing([rule_text(rule) for rule in model_summary.rules], MAX_LINES)
    if model_summary.text:
        yield from limited_listing([shorten(line, MAX_LINE_LENGTH) for line in model_summary.text], MAX_LINES)
    if model_summary.tables:
        yield _parameters_table(model_summary.tables, model)


def _tree_blocks(root: TreeNode) -> Iterator[Block]:
    if not root.branches:
        yield Code((_leaf(root),))
        return
    depth, is_whole = _depth_that_fits(root)
    yield from limited_listing(list(_branches(root, 0, depth)), MAX_LINES)
    yield from aside(
        [Message("report.model.counts"), *([] if is_whole else [Message("report.model.top", count=depth)])]
    )


def _depth_that_fits(root: TreeNode) -> tuple[int, bool]:
    """Return how many levels of the tree to list, and whether that is all of them."""
    level, lines, depth = [root], 0, 0
    while below := [child for node in level for _, child in node.branches]:
        lines += len(below)
        if depth and (lines > MAX_LINES or depth == MAX_DEPTH):
            return depth, False
        level, depth = below, depth + 1
    return depth, True


def _branches(node: TreeNode, depth: int, deepest: int) -> Iterator[Message]:
    for test, child in node.branches:
        line = {"indent": "|   " * depth, "test": test_text(test)}
        if not child.branches:
            yield Message("report.model.ending", **line, leaf=_leaf(child))
        elif depth + 1 == deepest:
            yield Message("report.model.folded", **line, leaves=count_leaves(child))
        else:
            yield Message("report.model.branch", **line)
            yield from _branches(child, depth + 1, deepest)


def _leaf(node: TreeNode) -> Message:
    weight, errors = round(node.weight, 2), round(node.errors, 2)
    key = "impure" if errors else "pure"
    return Message(f"report.model.{key}", label=shorten(node.label), weight=weight, errors=errors)


def _short(text: Text) -> Text:
    return shorten(text) if isinstance(text, str) else text


def _parameters_table(tables: Sequence[ParameterTable], model: Description) -> Table:
    """Merge a model's parameter tables into one, since they have the same columns."""
    rows: tuple[tuple[Cell, ...], ...] = tuple(
        ("" if position else _short(table.title), _short(label), *_numbers(values[:MAX_CLASSES]))
        for table in tables
        for position, (label, values) in enumerate(table.rows)
    )
    classes = [shorten(label, 24) for label in model.classes[:MAX_CLASSES]]
    note = Message("report.more_classes", shown=MAX_CLASSES, total=len(model.classes))
    caption = Message("report.caption.parameters", model=shorten(model.model))
    notes = [note] if len(model.classes) > MAX_CLASSES else []
    header: list[Text] = [*column_headings("column", "value"), *classes]
    return limited_table(caption, header, rows, notes, 2 * MAX_TABLE_ROWS)


def _numbers(values: Sequence[float]) -> list[Number]:
    style = "" if all(float(value).is_integer() for value in values) else "4"
    return [Number(value, style) for value in values]


def tables_section(tables: Sequence[TableSummary], context: ReportContext) -> Section:
    blocks: list[Block] = [*result_warnings(tables)]
    if len(tables) > 1:
        blocks.append(_sizes_table(tables))
    for table in tables if len(tables) <= MAX_TABLES else ():
        caption = Message("report.caption.classes", table=table_name(table.data))
        blocks += [class_counts_table(caption, table.class_counts), _columns_table(table)]
        if any(column.mean is not None for column in table.columns):
            blocks.append(_numeric_table(table))
    blocks += items.blocks(tables, context)
    answer = _tables_answer(tables)
    return Section(Message("report.data_description"), answer, blocks, tables, concludes=False)


def _tables_answer(tables: Sequence[TableSummary]) -> Message:
    if len(tables) > 1:
        return Message("report.tables_described", count=len(tables))
    table, counts = tables[0], tables[0].class_counts
    commonest = max(counts, key=counts.__getitem__)
    return Message(
        "report.table_described",
        table=table_subject(table.data),
        rows=table.rows,
        count=len(counts),
        label=shorten(commonest),
        share=counts[commonest] / max(1, sum(counts.values())),
    )


def class_counts_table(caption: Message, counts: Mapping[str, int]) -> Table:
    total = max(1, sum(counts.values()))
    rows = tuple(
        (shorten(label), Number(count), Number(count / total, "percent")) for label, count in counts.items()
    )
    return limited_table(caption, column_headings("class", "rows", "part"), rows)


def _columns_table(table: TableSummary) -> Table:
    columns = list(table.columns)
    caption = Message("report.caption.columns", table=table_name(table.data))
    if len(columns) > MAX_TABLE_ROWS:
        columns.sort(key=lambda column: -(column.information_gain or 0))
        caption = Message("report.caption.columns_by_gain", table=table_name(table.data))
    rows = tuple(
        (
            shorten(column.name),
            Message(f"report.type.{column.type}"),
            Message(f"report.use.{column.role}"),
            Number(column.missing),
            Number(column.distinct),
            Number(column.information_gain, "4"),
            Number(column.gain_ratio, "4"),
        )
        for column in columns
    )
    header = column_headings("column", "type", "use", "missing", "distinct", "gain")
    note = Message("filters.summary.entropy", entropy=table.entropy)
    return limited_table(caption, [*header, Message("filters.summary.gain_ratio")], rows, [note])


def _numeric_table(table: TableSummary) -> Table:
    rows: tuple[tuple[Cell, ...], ...] = tuple(
        (
            shorten(column.name),
            Number(column.min, "plain"),
            Number(column.max, "plain"),
            *map(_moment, (column.mean, column.sd)),
        )
        for column in table.columns
        if column.mean is not None
    )
    keys = ("min", "max", "mean", "sd")
    header = [*column_headings("column"), *(Message(f"filters.summary.{key}") for key in keys)]
    return limited_table(Message("filters.summary.numeric", table=table_name(table.data)), header, rows)


def _moment(value: float | None) -> Number:
    """Show three decimals, as Weka does, or significant digits if the number is small."""
    return Number(value, "3" if value and abs(value) >= 0.1 else "")


def _sizes_table(tables: Sequence[TableSummary]) -> Table:
    rows: Rows = []
    for table in tables:
        missing = sum(column.missing for column in table.columns)
        counts = (table.rows, len(table.columns), len(table.class_counts), missing)
        rows.append([shorten(table.data), *map(Number, counts)])
    header = column_headings("table", "rows", "columns", "classes", "missing")
    return limited_table(Message("report.caption.tables"), header, rows)
