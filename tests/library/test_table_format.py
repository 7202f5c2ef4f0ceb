import csv
import zipfile

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from desktop_app.errors import SlidekinError
from desktop_app.library.table_format import (
    MAX_BYTES,
    Columns,
    Entry,
    entries,
    likely_columns,
    read_table,
    usual_columns,
    write_table,
)

CLEAN = "path,tags,case\né/a.svs,colon::tubular|CK5/6,007\nb.jpg,Ki-67 >20%,\n"
MEANING = [("é/a.svs", ["colon::tubular", "CK5/6"], "007"), ("b.jpg", ["Ki-67 >20%"], "")]


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "tags.csv").write_bytes(text.encode(encoding))
        return tmp_path / "tags.csv"

    return save


def meaning(path):
    table = read_table(path)
    return [entry[1:] for entry in entries(table, usual_columns(table))]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Tags, for review, by site, 2026\n\n" + CLEAN.replace(",", ";"),
        "Teaching set,,\n,,\n" + CLEAN.replace("\n", "\n , ,\n\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace(",", " ,\u00a0").replace("|", " | "),
        CLEAN.replace("b.jpg", "path,tags,case\nb.jpg"),
        'Case ID, "TAGS" ,File name\n007, "colon::tubular|CK5/6|" ,é/a.svs\n,Ki-67 >20%,b.jpg',
        "path,case,Tag 1,Tag 2\né/a.svs,007,colon::tubular,CK5/6\nb.jpg,,Ki-67 >20%\n",
        ',path,tags,case,note\n0,é/a.svs,colon::tubular|CK5/6,007,"a\nb"\n1,b.jpg,Ki-67 >20%,,\n',
    ],
)
def test_a_table_means_the_same_however_it_was_saved(saved, text):
    assert meaning(saved(text)) == MEANING


def test_rows_keep_their_line_numbers_and_windows_paths(saved):
    table = read_table(saved('Title\n\npath;tags;note\na;x, y;"1\n2"\n\nC:\\new\\b.jpg;1,50\n'))
    assert entries(table, usual_columns(table)) == [
        Entry(4, "a", ["x, y"], ""),
        Entry(7, "C:\\new\\b.jpg", ["1,50"], ""),
    ]


def test_a_table_may_hold_one_row_for_each_case_or_cases_alone(saved):
    assert meaning(saved("case,tags,age\nP-1,x|y,61.5\n")) == [("", ["x", "y"], "P-1")]
    assert meaning(saved("path,case\na.jpg,P-1\n")) == [("a.jpg", [], "P-1")]


@pytest.mark.parametrize("title", ["", "Study 4\n", "Study 4, colon;;\n", "Made;today\n\n"])
def test_other_headings_load_for_picking(saved, title):
    table = read_table(saved(title + "Bild;Befund;Färbung\na.jpg;Adenom, tubulär;HE\nb.jpg;x;y\n"))
    assert table.header == ["Bild", "Befund", "Färbung"]
    picked = entries(table, Columns(0, (1, 2), None))
    assert picked[0][1:] == ("a.jpg", ["Adenom, tubulär", "HE"], "")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("a.jpg,x\nb.jpg,y\n", "no column headed “path”"),
        ("slide,case,tags\ns1,P-1,x\n", "no column headed “path”"),
        ("Bild,case,tags\na.jpg,P-1,x\n", "no column headed “path”"),
        ("path,diagnosis,case\na.jpg,x,P-1\n", "no column headed “tags”"),
        ("path,tags,Path\na,x,b\n", "2 columns for the path"),
        ("path,tags,case\na.jpg,x,y\nb.jpg,x,y,P-1\n", "line 3: “P-1” stands under no heading"),
        ("path,tags,case\na.jpg,x,P-1\n,y,P-1\n", "line 3: the path is empty"),
        ('path,tags\na.jpg,"x\ny"\n', "line 2: a tag or case holds a line break"),
        ('path,tags\na.jpg,"x\nb.jpg,y\n', "line 2: a quotation mark"),
        ('path,tags,note\na.jpg,x,"n\nb.jpg,y,"m"\n', "line 2: a quotation mark"),
        ('path,tags,case\na.jpg,"x,P-1', "line 2: a quotation mark"),
        ('"path,tags\na.jpg,x\n', "line 1: a quotation mark"),
        pytest.param("path,tags\na," + "x" * 200_000, "line 2: .* 131,072", id="long cell"),
    ],
)
def test_an_ambiguous_table_is_refused_with_its_cause(saved, text, cause):
    with pytest.raises(SlidekinError, match=cause):
        meaning(saved(text))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_told_how_to_save(saved, encoding):
    with pytest.raises(SlidekinError, match="CSV UTF-8"):
        read_table(saved(CLEAN, encoding))


def test_files_that_are_no_table_are_named_as_such(tmp_path):
    path = tmp_path / "tags.xlsx"
    with pytest.raises(SlidekinError, match="Cannot read"):
        read_table(path)
    with zipfile.ZipFile(path, "w") as workbook:
        workbook.writestr("xl/workbook.xml", "<workbook/>")
    with pytest.raises(SlidekinError, match="is a workbook"):
        read_table(path)
    with path.open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(SlidekinError, match="limit of 256 MB"):
        read_table(path)


LETTERS = "=+-@'\",; \t0aé病"
words = st.text(LETTERS, min_size=1, max_size=8).map(str.strip).filter(bool)
paths = st.text(LETTERS + "|\\\r\n", min_size=1, max_size=8).map(str.strip).filter(bool)


@given(st.lists(st.tuples(paths, st.lists(words, unique=True), words | st.just(""))))
@example([("a", [tag], tag) for tag in ["-ve", "+3", "=x", "'a", "'=x", "@a", "a;=1", "007"]])
def test_a_written_table_reads_back_the_same_and_holds_no_formula(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("table") / "tags.csv"
    write_table(path, rows)
    assert meaning(path) == rows
    assert path.read_bytes().startswith(b"\xef\xbb\xbfpath,tags,case\r\n")
    for delimiter in ",;\t":
        with path.open(encoding="utf-8-sig", newline="") as file:
            cells = [cell for row in csv.reader(file, delimiter=delimiter) for cell in row]
        assert not [cell for cell in cells if cell.lstrip(" ").startswith(tuple("=+-@"))]


def test_a_failed_write_keeps_the_older_file(saved):
    def rows():
        yield "a.jpg", ["x"], ""
        raise OSError(28, "No space left on device")

    path = saved(CLEAN)
    with pytest.raises(SlidekinError, match="No space left"):
        write_table(path, rows())
    assert meaning(path) == MEANING
    assert list(path.parent.iterdir()) == [path]


def test_a_column_of_file_names_is_guessed_whatever_its_heading(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("Case,Size,Photo,Diagnosis\nP1,2.5,a.jpg,polyp\nP2,3,b.TIF,see a.jpg\n")
    assert likely_columns(read_table(path)) == (2, (), 0)
