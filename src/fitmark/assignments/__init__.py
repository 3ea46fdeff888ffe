"""The course folder, its settings, and the assignments and variants in it."""
