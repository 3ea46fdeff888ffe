"""Until marking/fits stops using them."""

from fitmark.models.setup import Setup


def model_name(setup: Setup) -> str:
    return setup.title


def call(setup: Setup) -> str:
    return setup.call
