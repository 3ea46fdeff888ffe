"""A simulated class, to show fitmark at work."""
