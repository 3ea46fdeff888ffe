"""The built-in quantities, one module to a topic. Authors reach them through `fitmark.key`."""
