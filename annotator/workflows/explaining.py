"""Which words moved the model toward an answer."""

from annotator.domain.text import Span
from annotator.store import readings
from annotator.workflows.workspace import Workspace


def attribute(workspace: Workspace, report_id: int, target: str) -> list[tuple[Span, float]]:
    """Integrated gradients for a target such as "status:AA" or "site:C50.4". It takes a while."""
    text = workspace.run(readings.of_report, report_id).reading.text
    return workspace.workers.model.attribute(text, target).result()
