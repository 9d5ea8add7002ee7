"""The templates for C: from a sanitizer's report and the code to a maintainer's small fixes."""
