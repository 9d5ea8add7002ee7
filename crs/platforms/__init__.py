"""All that is particular to a kind of project. `registry` lists the platforms."""
