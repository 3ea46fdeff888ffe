"""The steps of a key: their values, ranges, rounding, mistakes and worked solution."""
