"""From a submitted folder to a record of its marks."""
