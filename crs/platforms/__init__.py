"""All that is particular to C and C++, Java or the kernel. `registry` lists the platforms."""
