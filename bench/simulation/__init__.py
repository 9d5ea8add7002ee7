"""A whole run of the competition's cluster, simulated around the product's scheduling policy."""
