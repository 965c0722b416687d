import pytest

from indexer.base.errors import ZhusouError
from indexer.store.settings import parse_setting

A, B = "https://a.test/staff/", "http://b.test/hr"


@pytest.mark.parametrize("between", [",", "，", "; ", "、", " ", "\r\n", " ,\n"])
def test_paths_and_networks_may_be_parted_in_any_usual_way(between):
    for second in (B, "b.test/hr*"):
        assert parse_setting("privacy.internal_paths", A + between + second) == [A, B]
    typed = f"10.0.0.0/8{between}198.51.100.9"
    assert parse_setting("privacy.networks", typed) == ["10.0.0.0/8", "198.51.100.9/32"]


def test_a_path_keeps_a_comma_of_its_own():
    assert parse_setting("privacy.internal_paths", f"{A}1,2/") == [f"{A}1,2/"]


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("privacy.internal_paths", "finance/"),
        ("privacy.internal_paths", "/finance/"),
        ("privacy.internal_paths", f"{A},finance/"),
        ("privacy.internal_paths", f"{A}pay slips/"),
        ("privacy.internal_paths", f"{A}pay slips.pdf"),
        ("privacy.internal_paths", "https://a.test/#/staff/"),
        ("privacy.internal_paths", "https://a.test/*/staff/"),
        ("privacy.networks", "198.51.100.9/2"),
        ("privacy.networks", "10.0.0.1-10.0.0.9"),
        ("web.origins", "*.a.test"),
    ],
)
def test_what_would_be_saved_as_something_else_is_refused(name, typed):
    with pytest.raises(ZhusouError, match=name):
        parse_setting(name, typed)
