"""A run's outputs: `report.json`, the page, SARIF, patches as mail, and model transcripts."""
