"""Release, verify and grade a course, on nbgrader's folders and gradebook."""
