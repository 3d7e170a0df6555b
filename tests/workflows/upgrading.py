"""A stand-in for a future format. Its migration rebuilds the table that most others hang from."""

import shutil

from annotator.store import schema

_MIGRATION = f'''
import sqlalchemy as sa
from alembic import op

revision, down_revision = "9999", "{schema.FORMAT}"

def upgrade():
    with op.batch_alter_table("reports", recreate="always") as reports:
        reports.add_column(sa.Column("added", sa.Text))
'''


def next_format(folder, ending=""):
    """Values for `annotator.store.schema` that make the stand-in the current format."""
    migrations = shutil.copytree(schema.MIGRATIONS, folder / "migrations", dirs_exist_ok=True)
    (migrations / "versions" / "9999_next.py").write_text(_MIGRATION + ending)
    return {"MIGRATIONS": migrations, "FORMAT": "9999"}
