import pickle

import pytest

from indexer.base.errors import ZhusouError
from indexer.base.messages import Message, as_text, byte_size, duration

CHINESE = {"%(name)s: %(cause)s": "%(name)s：%(cause)s", "over %(limit)s": "超过 %(limit)s"}


def test_an_error_is_translated_part_by_part_even_from_another_process():
    cause = ValueError(Message("over %(limit)s", limit=1 << 20))
    raised = ZhusouError("%(name)s: %(cause)s", name="over %(limit)s", cause=cause)
    error = pickle.loads(pickle.dumps(raised))
    assert str(error) == "over %(limit)s: over 1,048,576"
    assert as_text(error).translate_with(CHINESE.get) == "over %(limit)s：超过 1,048,576"


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (duration(3473), "58 minutes"),
        (duration(1), "1 second"),
        (duration(0.5), "0.5 seconds"),
        (duration(90), "90 seconds"),
        (duration(7 * 86400), "7 days"),
        (byte_size(50 << 20), "50 MiB"),
        (byte_size(1000), "1,000 bytes"),
        (as_text(1048576.0), "1,048,576"),
        (as_text(0), "0"),
    ],
)
def test_quantities_are_in_peoples_units(shown, expected):
    assert shown == expected
