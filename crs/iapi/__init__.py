"""The submission interface: a client, its ledger, and a local judge that serves it."""
