"""The checks that a candidate patch must pass, and the evidence that ranks it."""
