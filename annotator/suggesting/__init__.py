"""Text to suggestions with evidence and confidence: propose, judge, decide."""

import os

# Read when transformers is imported. Only an encoder that the user names is ever fetched.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
