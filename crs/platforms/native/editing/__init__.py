"""Writing C and C++ into a function, in that function's own style and with its own exits."""
