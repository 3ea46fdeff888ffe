"""Marks, attempts and their history, in nbgrader's gradebook."""
