import pytest

from lvqstream.errors import LvqstreamError
from lvqstream.sources.tables.costs import read_costs

LABELS = ("new", "worn")


@pytest.mark.parametrize(
    "text",
    [
        "true,new,worn\nnew,0,2.5\nworn,40,0\n",
        "Costs\n\n;Worn ;NEW\r\nworn;-;40\r\nnew;2,5;\r\n;;\r\n",
        "worn,true,new\n2.5,new,0\n0,worn,40\n",
        "true\tnew\tworn\tnote\nworn\t40\t0\tunsafe\nnew\t0\t2.5\t\n",
    ],
)
def test_rows_are_true_classes_and_columns_answers_however_it_was_saved(tmp_path, text):
    (tmp_path / "c.csv").write_text(text)
    assert read_costs(tmp_path / "c.csv", LABELS).tolist() == [[0, 2.5], [40, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("true,new\nnew,0\n", "line 1: the header"),
        ("true,new,worn\nnew,0,1\n", 'no row for "worn"'),
        ("true,new,worn\nnew,0,\n", "line 2: .*not a number"),
        ("true,new,worn\nnew,1,1\n", "line 2: a right answer costs 0"),
        ("true,new,worn\nnew,0,-1\n", "line 2: .*0 or more"),
        ("true,new,worn\nnew,0,1\nnew,0,2\n", "line 3: .*already has a row"),
        ("true,new,worn\nbald,0,1\n", "line 2: a row must name"),
        ("true,new,worn\nnew,0,2,5\n", "line 2: has 4 cells"),
    ],
)
def test_a_faulty_table_is_refused_by_line(tmp_path, text, message):
    (tmp_path / "c.csv").write_text(text)
    with pytest.raises(LvqstreamError, match=message):
        read_costs(tmp_path / "c.csv", LABELS)
