"""Writing libFuzzer harnesses for a C or C++ library that has none."""
