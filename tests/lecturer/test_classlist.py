import pytest

from iristeach import InputError
from iristeach_lecturer.classlist import read_class_list, roll_call
from iristeach_lecturer.owners import Owner


@pytest.mark.parametrize(
    "text",
    [
        'student\n"Li, Eve"\nZoë',
        '\ufeffID,Student\r\n1,"Li, Eve"\r\n\r\n2, Zoë \r\n,\r\n',
        "Biometrics, autumn\n\nID;Student;\n1;Li, Eve;\n2;Zoë;\n",
        "student\tID\nLi, Eve\t1\nZoë\t2\n",
    ],
)
def test_a_list_is_read_as_spreadsheets_save_it(text, tmp_path):
    (tmp_path / "class.csv").write_bytes(text.encode())
    assert read_class_list(tmp_path / "class.csv") == ["Li, Eve", "Zoë"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"Eve\nBo", "--column"),
        (b"student\n", "lists nobody"),
        (b"student\nZo\xeb", "CSV UTF-8"),
        (b"student\nLi, Eve", "line 2 has more cells"),
        (b"student,id\nEve,1\n,2", "line 3 has nothing"),
        (b"student\nEve Li\neve li", "line 3 lists 'eve li' again"),
    ],
)
def test_an_unclear_list_is_refused(data, cause, tmp_path):
    (tmp_path / "class.csv").write_bytes(data)
    with pytest.raises(InputError, match=f"class.csv: .*{cause}"):
        read_class_list(tmp_path / "class.csv")


def test_a_student_is_found_by_name_or_number_but_never_by_guess():
    known = ("lieve", "1"), ("Bo", "2"), ("Bo", "3"), ("a_li", "4")
    owners = [Owner(f"{name} ({number})", name, number) for name, number in known]
    assert roll_call(["Li, Eve", "2.0", "Bo (3)", "ali"], owners) == (["ali"], ["a_li (4)"])
    with pytest.raises(InputError, match=r"may be 'Bo \(2\)' or 'Bo \(3\)'"):
        roll_call(["Bo"], owners)
    with pytest.raises(InputError, match="may be 'lieve' or '1'"):
        roll_call(["lieve", "1"], owners)
