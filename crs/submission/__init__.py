"""Sending discoveries and patches to the iAPI: the client and its ledger."""
