"""The local judge: a server with the iAPI's routes and rules, for dry runs."""
