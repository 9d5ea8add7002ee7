"""From crashes to findings: their states, their reproducers, and which are the same bug."""
