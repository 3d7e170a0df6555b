import pytest

from annotator.workflows.addresses import without_password


@pytest.mark.parametrize(
    ("address", "kept"),
    [
        ("postgresql://ann:secret@db:5433/cases", "postgresql://ann@db:5433/cases"),
        (
            "postgresql://db/cases?password=secret&sslpassword=secret&sslmode=require",
            "postgresql://db/cases?sslmode=require",
        ),
        ("host=db password=secret", ""),
    ],
)
def test_no_password_is_kept(address, kept):
    assert without_password(address) == kept
