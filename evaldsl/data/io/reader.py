"""Reads any source into a table. The format of a file is detected from its content, not its suffix."""

import re
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path

import numpy as np

from evaldsl.data.io.arff import read_arff
from evaldsl.data.io.compression import check_workbook, gunzip
from evaldsl.data.io.files import as_utf8, read_bytes
from evaldsl.data.io.json_records import read_json, starts_as_json
from evaldsl.data.io.raw_table import RawTable, ReadRequest
from evaldsl.data.io.sources import BUILT_IN, PASTED, File, Frame, Pasted, ReadOptions, Source
from evaldsl.data.io.type_inference import infer_types, mark_missing
from evaldsl.data.io.weka_predictions import predictions_as_csv
from evaldsl.data.table import Column, Provenance, Table
from evaldsl.diagnostics import Message, suggestion, user_error
from evaldsl.runtime import limits

_SUFFIXES = r"(\.(arff|csv|tsv|tab|jsonl?|ndjson|txt|data?|xls[xmb]?|ods|parquet|pq))*(\.gz)?$"
_USUAL_SUFFIXES = (
    ".arff", ".csv", ".tsv", ".txt", ".dat", ".data", ".xls", ".xlsx", ".ods", ".parquet", ".gz",
    ".tab", ".json", ".jsonl",
)  # fmt: skip
_GZIP, _ZIP, _OLD_EXCEL, _PARQUET = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
_SNIFFED = 65_536


def read_table(source: Source, options: ReadOptions) -> Table:
    try:
        raw = read_raw(source, options)
        columns, notes = (raw.columns, []) if raw.has_declared_types else infer_types(raw, options)
        columns = [mark_missing(column, options.missing) for column in columns]
        if isinstance(source, Frame):
            from evaldsl.data.io.dataframes import attach_series

            columns = list(attach_series(columns, raw, bool(options.missing)))
    except MemoryError:
        raise user_error(Message("data.no_memory")) from None
    name = _table_name(source)
    shown = source.shown if isinstance(source, File) else name
    origin = Provenance(shown, raw.sha256, (*raw.notes, *notes, *_missing_note(columns)))
    index = getattr(getattr(source.frame, "index", None), "names", ()) if isinstance(source, Frame) else ()
    levels = tuple(map(str, filter(None, index)))
    return Table(name, tuple(columns), (origin,), index=levels, declared=raw.declared)


def read_raw(source: Source, options: ReadOptions, verbatim: bool = False) -> RawTable:
    """Read a source without inferring the types of its columns."""
    if isinstance(source, File):
        content = read_bytes(source.path, source.shown, limits.DATA_BYTES, _USUAL_SUFFIXES)
        with ThreadPoolExecutor(1) as pool:  # The file is hashed while it is parsed.
            digest = pool.submit(sha256, content)
            raw = _from_file(source, content, ReadRequest(source.shown, options, verbatim))
        return raw._replace(sha256=digest.result().hexdigest())
    if options.sheet is not None:
        raise user_error(Message("data.sheet.not_a_workbook", file=_table_name(source)))
    if isinstance(source, Pasted):
        return _from_pasted(source, options, verbatim)
    request = ReadRequest(source.name, options, verbatim)
    if isinstance(source, Frame):
        from evaldsl.data.io.dataframes import read_frame

        return read_frame(source.frame, request)
    if source.name not in BUILT_IN:
        raise user_error(Message("data.no_built_in", name=source.name), suggestion(source.name, BUILT_IN))
    content = Path(__file__).with_name(f"{source.name}.arff").read_bytes()
    return read_arff(content, request)._replace(notes=(Message("data.read.built_in"),))


def _table_name(source: Source) -> str:
    if isinstance(source, File):
        return re.sub(_SUFFIXES, "", source.path.name, count=1, flags=re.IGNORECASE) or source.path.name
    return PASTED if isinstance(source, Pasted) else source.name


def _from_pasted(source: Pasted, options: ReadOptions, verbatim: bool) -> RawTable:
    # `header 1` is the first line of the table, which usually follows the line of the opening quotes.
    text = re.sub(r"\A[ \t]*\r?\n", "", source.text)
    quotes_line = source.location.line or 1
    lines_before = quotes_line - 1 if text == source.text else quotes_line
    request = ReadRequest(source.location.file, options, verbatim, lines_before)
    content = text.encode(errors="replace")
    if _starts_as_arff(content):
        return read_arff(b"\n" * lines_before + content, request)
    return _from_delimited(content, request)


def _from_file(source: File, content: bytes, request: ReadRequest) -> RawTable:
    notes: list[Message] = []
    if content.startswith(_GZIP):
        content = gunzip(content, request.location())
        notes.append(Message("data.read.gzip"))
    if content.startswith(_ZIP):
        check_workbook(content, request.location())
    if content.startswith((_ZIP, _OLD_EXCEL)):
        from evaldsl.data.io.excel import read_workbook

        raw = read_workbook(content, request)
    elif request.options.sheet is not None:
        raise user_error(Message("data.sheet.not_a_workbook", file=source.shown))
    elif content.startswith(_PARQUET) and b"\0" in content[:_SNIFFED]:
        from evaldsl.data.io.dataframes import read_parquet

        raw = read_parquet(content, request)
    else:
        content, encoding = as_utf8(content)
        notes.append(Message("data.read.encoding", encoding=encoding.upper()))
        is_arff = ".arff" in source.path.name.lower()[len(_table_name(source)) :] or _starts_as_arff(content)
        raw = _from_text(content, is_arff, request)
    return raw._replace(notes=(*raw.notes, *notes))


def _starts_as_arff(content: bytes) -> bool:
    return re.match(rb"(?i)(?:\s|%[^\r\n]*+)*+@relation\s", content[:_SNIFFED]) is not None


def _from_text(content: bytes, is_arff: bool, request: ReadRequest) -> RawTable:
    content = content.removesuffix(b"\x1a")  # DOS programs end a file with this character.
    if b"\0" in content or content.startswith(b"%PDF"):
        raise request.error(Message("data.binary"), Message("data.formats"))
    if not content or content.isspace():
        raise request.error(Message("data.empty"))
    if re.match(rb"(?i)\s*(<!doctype|<html|<\?xml|<table|\{\\rtf)", content[:_SNIFFED]):
        raise request.error(Message("data.other_format"), Message("data.formats"))
    return read_arff(content, request) if is_arff else _from_delimited(content, request)


def _from_delimited(content: bytes, request: ReadRequest) -> RawTable:
    from evaldsl.data.io.delimited import read_delimited

    if request.options.given_form:
        from evaldsl.data.io.printed_matrix import matrix_in_text
        from evaldsl.data.published_results import without_spreads

        content = without_spreads(content)
        if request.options.given_form == "confusion" and (matrix := matrix_in_text(content, request)):
            return matrix
    elif starts_as_json(content):
        return read_json(content, request)
    elif predictions := predictions_as_csv(content, request):
        raw = read_delimited(*predictions)
        return raw._replace(notes=(Message("tool_output.read.weka"), *raw.notes[1:]))
    return read_delimited(content, request)


def _missing_note(columns: list[Column]) -> list[Message]:
    counts = {column.name: count for column in columns if (count := int(np.count_nonzero(column.missing())))}
    return [Message("data.read.missing", count=sum(counts.values()), columns=list(counts))] if counts else []
