import sysconfig

from nbgrader.api import get_alembic_version

from fitmark.gradebook.database import latest_revision


def test_a_new_gradebook_is_stamped_as_nbgrader_would_stamp_it(monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"))
    assert latest_revision() == get_alembic_version()
