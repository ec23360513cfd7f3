from iristeach.tools.table import csv_bytes


def test_text_in_a_table_stays_text():
    table = csv_bytes(["name", "x"], [["=1+1", -2.5], ["@глаз, 2", None]])
    assert table.decode("utf-8-sig").splitlines() == ["name,x", "'=1+1,-2.5", '"\'@глаз, 2",']
