"""The fix families for C, by class of bug. `uaf` is use after free."""
