"""Steps that stand for a model."""

from fitmark.calculation.quantity import Quantity
from fitmark.models import Family


def family(step: Quantity) -> Family | None:
    """Known without fitting. None if the step is not a model."""
    return getattr(step.model, "family", None)


def model_behind(*steps: Quantity) -> Quantity | None:
    """The model that these steps were worked out from, if any."""
    models = (each for step in steps for each in reversed(step.tree) if each.model is not None)
    return next(models, None)


def solution_of(model: Quantity) -> Quantity:
    """The step that holds a model step's `Reference`."""
    while model.earlier:
        model = model.earlier.answer
    return model.inputs["solved"]
