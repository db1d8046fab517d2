"""A table saved in any of the usual ways reads like the clean one, or is refused with the cause."""

import csv
import datetime
import gzip
import io
import random
import stat

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

import hyperlit as hl
from hyperlit.io import sources
from hyperlit.io.read import TableFile

pytestmark = pytest.mark.filterwarnings("ignore::hyperlit.InputWarning")

HEADER = ["code", "name", "price", "day", "class"]
ROWS = [
    ["007", "Zoë", "1234.5", "2024-01-31", "yes"],
    ["012", "NA", "-2.25", "2024-02-01", "no"],
    ["013", "None", "", "2024-03-15", ""],
    ["014", "Zoë", "7", "", "yes"],
]
CLEAN = pd.DataFrame(
    {
        "code": ["007", "012", "013", "014"],
        "name": ["Zoë", "NA", "None", "Zoë"],
        "price": [1234.5, -2.25, np.nan, 7],
        "day": pd.to_datetime(["2024-01-31", "2024-02-01", "2024-03-15", None]),
        "class": ["yes", "no", np.nan, "yes"],
    }
)


def text(rows=(HEADER, *ROWS), **dialect):
    csv.writer(out := io.StringIO(), **{"lineterminator": "\n"} | dialect).writerows(rows)
    return out.getvalue()


def changed(column, change):
    return [HEADER, *([change(c) if i == column else c for i, c in enumerate(r)] for r in ROWS)]


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(out := io.BytesIO())
    return out.getvalue()


@pytest.fixture
def save(tmp_path):
    def save(content):
        (path := tmp_path / "table").write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return path

    return save


EUROPEAN = changed(2, lambda c: c.replace(".", ",").replace("1234", "1.234"))
VARIANTS = {
    "clean": text(),
    "tabs": text(delimiter="\t"),
    "bars": text(delimiter="|"),
    "decimal commas": text(EUROPEAN, delimiter=";"),
    "thousands": text(changed(2, lambda c: c.replace("1234", "1,234"))),
    "currency": text(changed(2, lambda c: c and f"${c}")),
    "units": text(changed(2, lambda c: c and f"{c} kg")),
    "day first": text(changed(3, lambda c: ".".join(c.split("-")[::-1]))),
    "month first": text(changed(3, lambda c: c and f"{c[5:7]}/{c[8:]}/{c[:4]}")),
    "short years": text(changed(3, lambda c: c and f"{int(c[5:7])}/{int(c[8:])}/{c[2:4]}")),
    "quoted": text(quoting=csv.QUOTE_ALL),
    "quoted and spaced": text(quoting=csv.QUOTE_ALL).replace(",", ", "),
    "spaces": text().replace(",", " , "),
    "crlf": text(lineterminator="\r\n"),
    "cr": text(lineterminator="\r"),
    "bom": text().encode("utf-8-sig"),
    "utf-16": text(delimiter="\t").encode("utf-16"),
    "windows": text().encode("cp1252"),
    "decomposed accents": text().replace("ë", "e\u0308"),
    "gzip": gzip.compress(text().encode()),
    "title": "Stock, by code\n\n" + text(),
    "padded title": "Stock,,,,\nMade,today,,,\n,,,,\n" + text(),
    "sep line": "sep=;\n" + text(delimiter=";"),
    "empty rows": text([HEADER, [], *ROWS[:2], [""] * 5, ["  "], *ROWS[2:], [""] * 5]),
    "two files joined": text([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "no header": text(ROWS),
    "header case": text([[name.upper() for name in HEADER], *ROWS]),
    "class case": text([HEADER, *ROWS[:3], [*ROWS[3][:4], "YES"]]),
    "class with a stop": text([HEADER, *ROWS[:3], [*ROWS[3][:4], "yes."]]),
    "class in full width": text([HEADER, *ROWS[:3], [*ROWS[3][:4], "ｙｅｓ"]]),
    "question marks": text([[cell or "?" for cell in row] for row in [HEADER, *ROWS]]),
    "NA for blank": text([[cell or "NA" for cell in row] for row in [HEADER, *ROWS]]),
    "workbook": workbook(Notes=[["read on"]], Data=[["Stock"], [], HEADER, *ROWS]),
    "typed workbook": workbook(
        Data=[HEADER, *CLEAN.astype(object).where(CLEAN.notna(), None).values.tolist()]
    ),
    "parquet": CLEAN.to_parquet(),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_variant_reads_like_the_clean_table(save, variant):
    values = hl.read_table(
        save(VARIANTS[variant]), target="5" if variant == "no header" else "class"
    )
    values = values.set_axis(HEADER, axis=1).astype(object)
    values["class"] = values["class"].str.lower()
    assert values["class"].nunique() == 2
    pd.testing.assert_frame_equal(values, CLEAN.astype(object), check_dtype=False)


@pytest.mark.parametrize(
    ("content", "classes"),
    [
        ("x,c\n1,NA\n2,EU\n3,\n", ["EU", "NA"]),
        ("x,c\n1,None\n2,Mild\n3,?\n", ["Mild", "None"]),
        ("x,c\n1,a\n2,b\n3,NA\n,\n", ["a", "b"]),
        ('"","x","c"\n"1",1,"a"\n"2",2,"b"\n"3",3,NA\n"4",4,""\n', ["a", "b"]),
        ('"x","c"\n"1",1,"a"\n"2",2,"b"\n"3",3,NA\n', ["a", "b"]),
        ('"x","c"\n1,"NA"\n2,"EU"\n3,NA\n4,NA\n', ["EU", "NA"]),
        ("x,c\n1,+\n2,-\n", ["+", "-"]),
        ("x,c\n1,007\n2,7\n3,7.0\n4,7\n5,\n", ["007", "7"]),
        ("x,c\n1,Yes\n2,yes\n3,Yes\n4,No\n", ["No", "Yes"]),
    ],
)
def test_classes(save, content, classes):
    assert list(hl.read_table(save(content), target="c")["c"].cat.categories) == classes


@pytest.mark.parametrize(
    ("content", "message", "remedy"),
    [
        ("x;c\n950;a\n1.234;b\n", "--decimal", {"decimal": ","}),
        ("x,c\n01/02/2024,a\n02/01/2024,b\n", "--date-format", {"date_format": "%d/%m/%Y"}),
        ("x,c\n1,a\n2,b\n3,None\n", "--missing='None'", {"missing": ["None"]}),
        ("x,c\n1,a\n2,b\n3,unknown\n", "--missing='unknown'", {"missing": ["unknown"]}),
        ("x:c\n1:a\n2:b\n", "no column 'c'", {"separator": ":"}),
        ("x,c\n1,a\n2,b\n".encode("utf-16-be"), "--encoding", {"encoding": "utf-16-be"}),
        (workbook(A=[["x", "c"], [1, "a"]], B=[["x", "c"], [2, "b"]]), "--sheet", {"sheet": "b"}),
        ("x,c\n1,Ё\n2,Ѓ\n".encode("cp1251"), "--encoding", {"encoding": "cp1251"}),
    ],
)
def test_an_open_question_names_the_option_that_settles_it(save, content, message, remedy):
    with pytest.raises(hl.InputError, match=message):
        hl.read_table(save(content), target="c")
    assert hl.read_table(save(content), hl.Form(**remedy), target="c")["c"].notna().any()


def test_a_real_na_survives_in_an_export_from_r(save):
    values = hl.read_table(save('"region","c"\n"NA","a"\n"EU","b"\n"NA",NA\n'), target="c")
    assert list(values["region"]) == ["NA", "EU", "NA"] and values["c"].count() == 2


def far_corner():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "c"
    book.save(out := io.BytesIO())
    return out.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("x,c\n", "no rows"),
        ("x,cc\n1,a\n", "did you mean 'cc'"),
        ("c,c\n1,a\n", "several columns"),
        ('Title\n\nx,c\n"1\n2",a\n\n3,b,4\n5,a\n', "line 7: expected 2 cells, found 3"),
        ('x,c\n1,a\n2,"b\n3,a\n', "line 3"),
        ("x,c\n" + "".join(f"{i},{i / 7}\n" for i in range(30)), "continuous"),
        ("x,c\n" + "".join(f"{i},k{i}\n" for i in range(5000)), "limit of 1,000"),
        ("x," * 200_000 + "c\n", "limit"),
        (gzip.compress(text().encode())[:-20], "cannot read"),
        (CLEAN.to_parquet()[:-20], "Parquet"),
        (workbook(A=ROWS)[:-50], "workbook"),
        (far_corner(), "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_refusals(save, content, message):
    with pytest.raises(hl.InputError, match=message):
        hl.read_table(save(content), target="c")


def test_a_file_of_several_chunks_reads_like_one(save, monkeypatch):
    lines = [
        f"{'x' * 200}{i % 3},{i % 7},{'ab'[i % 2] if i > 29_000 else ''}\n" for i in range(30_000)
    ]
    lines[25_000] = ' \n"two\nlines",3,A\n'
    path = save("word,n,c\n" + "".join(lines))
    whole = hl.read_table(path, target="c")
    monkeypatch.setattr(sources, "BLOCK_SIZE", 1 << 18)
    monkeypatch.setattr(sources, "CHUNK_BYTES", 1 << 20)
    path = save("word,n,c\n,kg,\n" + "".join(lines) + f"Total,{whole['n'].sum():.0f},\n")
    with pytest.warns(hl.InputWarning, match="units"):
        table = TableFile(path, hl.Form(), ["c"])
    assert len(list(table.chunks())) > 3 and table.rows == len(whole) == 30_000
    assert hl.read_table(path, target="c").equals(whole)
    assert list(whole.loc[25_000]) == ["two\nlines", 3, "a"]


@pytest.mark.parametrize("size", [1, 7, 50, 1000])
def test_blocks_of_any_size_give_the_cells_that_were_written(save, monkeypatch, size):
    monkeypatch.setattr(sources, "BLOCK_SIZE", size)
    rng, pieces = random.Random(size), ['"', ",", "\n", "\r\n", "a", "é"]
    rows = [[f"k{i}", *("".join(rng.choices(pieces, k=3)) for _ in "ab")] for i in range(60)]
    rows = [row[: rng.choice([1, 2, 3, 3])] for row in rows]
    path = save(text([["key", "a", "b"], *rows]).replace("k5", 'k5"'))
    table = TableFile(path, hl.Form(separator=","), ["key"]).whole()
    expected = [[row[0].replace("k5", 'k5"'), *row[1:], "", ""][:3] for row in rows]
    assert [list(row.values()) for row in table.to_pylist()] == expected


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".csv.gz", ".xlsx", ".parquet"])
def test_any_text_comes_back_as_typed(tmp_path, suffix):
    rng = random.Random(0)
    pieces = [*"=+-@'\",;|\t\n é01.", "NA", "a", "\r\n", "<r>", "_x0041_"]
    for _ in range(25):
        cells = {
            name: ["".join(rng.choices(pieces, k=rng.randint(1, 4))) for _ in range(6)]
            for name in ["first", "second"]
        } | {"key": list("uvwxyz")}
        hl.write_table(pa.table(cells), path := tmp_path / f"table{suffix}")
        back = TableFile(path, hl.Form(), list(cells)).whole().to_pydict()
        for name in cells:
            for typed, read in zip(cells[name], back[name], strict=True):
                is_guarded = suffix not in (".xlsx", ".parquet") and typed.lstrip()[:1] in "=+-@"
                assert read == typed or (is_guarded and read == "'" + typed)


def test_a_workbook_keeps_the_types_of_its_cells(save, tmp_path):
    rows = [
        ("text", "number", "day", "flag", "mixed"),
        ("123", 1.5, datetime.datetime(2024, 1, 31), True, 5),
        ("007", 2, datetime.datetime(2024, 2, 1, 12, 30), False, "n/a"),
    ]
    hl.write_table(TableFile(save(workbook(A=rows)), hl.Form()).whole(), tmp_path / "out.xlsx")
    assert list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values) == rows


def test_output_follows_a_link_and_keeps_permissions(tmp_path):
    (real := tmp_path / "real.csv").touch(0o600)
    (link := tmp_path / "link.csv").symlink_to(real)
    hl.write_table(pd.DataFrame({"a": [1]}), link)
    assert link.is_symlink() and real.read_text() == "a\n1\n"
    assert stat.S_IMODE(real.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    "variant", ["clean", "decimal commas", "quoted", "utf-16", "gzip", "workbook", "parquet"]
)
def test_damage_raises_only_the_documented_error(save, damage, variant):
    content = VARIANTS[variant]
    refused = 0
    for broken in damage(content.encode() if isinstance(content, str) else content):
        try:
            assert len(hl.read_table(save(broken), target="class").columns)
        except hl.InputError:
            refused += 1
    assert refused


def test_another_format_and_a_missing_column_are_named(tmp_path):
    for name, message in {
        "a.jsonl": "save it as CSV",
        "a.csv": "has the columns size, kind",
    }.items():
        (tmp_path / name).write_text("size,kind\n1,a\n2,b\n")
        with pytest.raises(hl.InputError, match=message):
            hl.read_table(tmp_path / name, target="topic")


def test_a_code_fence_inside_a_cell_is_text(tmp_path):
    notes = ["```", "It fails:\n```python\nimport this\n```"]
    (path := tmp_path / "issues.csv").write_text(
        text([["note", "class"], *zip(notes, "ab", strict=True)])
    )
    assert TableFile(path, hl.Form()).frame()["note"].tolist() == notes
