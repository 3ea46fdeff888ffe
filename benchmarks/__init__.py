"""Times fitmark beside the floor, stock nbgrader and otter-grader. See docs/speed.md."""
