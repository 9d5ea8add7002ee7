"""The policy's rules, one module a language. `crs/patch/policy.py` lists them."""
