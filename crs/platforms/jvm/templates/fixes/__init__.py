"""The fix families for Java, by class of bug."""
