import csv

import pytest

from indexer.admin.reports.csv_export import csv_lines


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-1+A1", "@SUM(A1)", " =A1", "\t=A1", "＝A1"])
def test_a_formula_becomes_text(cell):
    assert list(csv.reader(csv_lines([cell], [[cell]]))) == [[f"'{cell}"]] * 2


def test_other_cells_come_back_as_they_were():
    row = ["-1.5", -2, None, 'say "a, b"\r\n=再见', "a=b"]
    _, read = csv.reader(csv_lines("abcde", [row]))
    assert read == ["-1.5", "-2", "", 'say "a, b"\r\n=再见', "a=b"]


def test_an_id_number_in_a_cell_is_masked():
    assert list(csv_lines("a", [["110105-19491231-002X"]]))[1] == "110***-********-**2X\r\n"
