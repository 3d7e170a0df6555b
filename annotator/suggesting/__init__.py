"""Text to suggestions with evidence and confidence: propose, judge, decide."""
