"""A regression course and the autograder that marks it."""
