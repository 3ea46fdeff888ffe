"""A practice notebook has nobody to wait for."""

from types import SimpleNamespace

from fitmark import practice
from tests.marking.helpers import key_of


def test_an_answer_that_needs_a_person_is_not_called_wrong(monkeypatch):
    key, shown = key_of('key.expect("odds", key.odds(probability=0.2))'), []
    shell = SimpleNamespace(user_ns={"odds": "1 in 4"})
    monkeypatch.setattr(practice, "get_ipython", lambda: shell)
    monkeypatch.setattr(practice, "display", shown.append)
    monkeypatch.setattr(practice, "_key", lambda *_: key)
    monkeypatch.setattr(practice, "_stored", lambda: {"sheet": {"keys": key.questions}})
    practice.mark("sheet", "q1")
    assert shown[0].data.startswith("**Not marked**")
    assert "instructor" not in shown[0].data
