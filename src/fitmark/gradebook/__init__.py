"""nbgrader's gradebook, and fitmark's own table in it."""
