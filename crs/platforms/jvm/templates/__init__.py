"""The templates for Java: from a Jazzer finding and the code to a maintainer's small fixes."""
