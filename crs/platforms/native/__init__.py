"""C and C++ programs, fuzzed with libFuzzer."""
