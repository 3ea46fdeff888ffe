"""From a source notebook to a verified release."""
