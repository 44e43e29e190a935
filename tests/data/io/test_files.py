"""Finding, limiting and writing files."""

import errno
import gzip
import zipfile
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter

from evaldsl.data.io import compression
from evaldsl.data.io.atomic_write import save
from evaldsl.data.io.files import decode, read_bytes
from evaldsl.data.io.reader import read_table
from evaldsl.data.io.sources import File, ReadOptions, find_files
from evaldsl.data.io.writers import spreadsheet_safe, write_with_predictions
from evaldsl.runtime import limits
from tests.data.builders import column, contents, read, refused

ADDED = [column("predicted", ["=yes", "no"]), column("p", [0.25, 1e-12])]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_decoding(encoding):
    assert decode("año €".encode(encoding))[0] == "año €"


def test_unreadable_files(tmp_path):
    (tmp_path / "iris.csv").write_text("abc")
    assert "did you mean `iris.csv`" in refused(read_bytes, tmp_path / "irs.csv", "irs.csv", 9)
    assert "is a folder" in refused(read_bytes, tmp_path, "here", 9)
    assert "limit" in refused(read_bytes, tmp_path / "iris.csv", "iris.csv", 2)


def test_globs(tmp_path):
    for name in ("d/b.csv", "d/a.csv", "d/[a].csv", "d/~$a.csv"):
        save(tmp_path / name, b"")
    assert [file.shown for file in find_files("d\\?.csv", tmp_path)] == ["d/a.csv", "d/b.csv"]
    assert [file.shown for file in find_files("d/[a].csv", tmp_path)] == ["d/[a].csv"]
    assert len(find_files("d/*", tmp_path)) == 3
    assert find_files("~/absent.csv", tmp_path)[0].path == Path.home() / "absent.csv"
    assert "no file matches" in refused(find_files, "*.arff", tmp_path)


@pytest.mark.parametrize(("code", "cause"), [(errno.EACCES, "open in Excel"), (errno.ENOSPC, "disk is full")])
def test_a_failed_save_leaves_things_as_they_were(tmp_path, monkeypatch, code, cause):
    def fail(*_):
        raise OSError(code, "failed")

    save(tmp_path / "out.csv", b"old")
    monkeypatch.setattr(Path, "replace", fail)
    assert cause in refused(save, tmp_path / "out.csv", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_saved_files_have_normal_permissions(tmp_path):
    save(tmp_path / "saved", b"")
    (tmp_path / "plain").touch()
    assert (tmp_path / "saved").stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    monkeypatch.setattr(compression, "_FIRST_READ", 100)
    member = gzip.compress(b"1,a\n" * 200)
    assert len(read(tmp_path, member, header=0)) == 200
    assert "unpacks to more" in refused(read, tmp_path, member * 2)
    xlsxwriter.Workbook(tmp_path / "b.xlsx").close()
    assert "unpacks to more" in refused(read_table, File(tmp_path / "b.xlsx", "b"), ReadOptions())


def test_a_far_cell_in_a_sheet(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "b.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "x")
        sheet.write("XFD1048576", "stray")
    assert "stray cells" in refused(read_table, File(tmp_path / "b.xlsx", "b"), ReadOptions())


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "-inf"])
def test_formulas_are_made_text(cell):
    assert spreadsheet_safe(cell) == f"'{cell}"


@pytest.mark.parametrize("cell", ["-1.5", "-1,5", "-1e-3", "+34", "a=b", ""])
def test_other_cells_are_left(cell):
    assert spreadsheet_safe(cell) == cell


def labelled(folder, text, name):
    (folder / "in.csv").write_bytes(text.encode("cp1252"))
    write_with_predictions(File(folder / "in.csv", "in.csv"), ReadOptions(), ADDED, folder / name)
    return folder / name


def test_labelled_csv_keeps_cells_as_typed(tmp_path):
    path = labelled(tmp_path, "ref,=x,Predicted\n007,-1.50,a;=1\nNA,2,=A1\n", "out.csv")
    assert path.read_text().splitlines() == [
        "ref,'=x,Predicted,predicted_2,p",
        '007,-1.50,"a;=1",\'=yes,0.25',
        "NA,2,'=A1,no,1e-12",
    ]


def test_spanish_csv_comes_back_for_spanish_excel(tmp_path):
    path = labelled(tmp_path, "año;x\n1,5;a\n-2;b\n", "out.csv")
    assert path.read_bytes().startswith("año;x;predicted;p\n1,5;a;'=yes;0,25\n".encode("utf-8-sig"))


def test_labelled_parquet_and_workbook(tmp_path):
    text = "ref,x,t\n007,-1.5,=A1\n8,,{=A1}\n"
    expected = {
        "ref": ["007", "8"],
        "x": [-1.5, None],
        "t": ["=A1", "{=A1}"],
        "predicted": ["=yes", "no"],
        "p": [0.25, 1e-12],
    }
    assert pl.read_parquet(labelled(tmp_path, text, "out.parquet")).to_dict(as_series=False) == expected
    path = labelled(tmp_path, text, "out.xlsx")
    assert contents(read_table(File(path, "out"), ReadOptions(nominal=("ref",)))) == expected
    with zipfile.ZipFile(path) as archive:
        assert b"<f" not in archive.read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize(("name", "cause"), [("in.csv", "never overwritten"), ("out.pdf", "`.parquet`")])
def test_outputs_refused(tmp_path, name, cause):
    assert cause in refused(labelled, tmp_path, "x\n1\n2\n", name)


def test_labelled_parquet_keeps_whole_numbers_and_dates(tmp_path):
    text = "@relation t\n@attribute n real\n@attribute d date yyyy-MM-dd\n@data\n5,2024-03-01\n?,?\n"
    frame = pl.read_parquet(labelled(tmp_path, text, "out.parquet"))
    assert (frame["n"].dtype, frame["d"].to_list()) == (pl.Int64, ["2024-03-01", None])


def test_tabs_with_decimal_commas_come_back_with_semicolons(tmp_path):
    assert (
        labelled(tmp_path, "x\tk\n1,5\ta\n2\tb\n", "out.csv").read_text().splitlines()[1]
        == "1,5;a;'=yes;0,25"
    )


def test_bytes_of_no_encoding_log_nothing(caplog):
    text, _ = decode(bytes(range(256)) * 4)
    assert "\ufffd" in text and caplog.records == []
