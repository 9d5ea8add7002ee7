"""Patches for C and C++ that follow from a sanitizer's report and clang's syntax trees alone."""
