"""Reading one equation of a multinomial model for another, which a student then goes on doing."""

from itertools import combinations

from fitmark.calculation.evaluation import Evaluation
from fitmark.calculation.expectation import Expectation
from fitmark.calculation.mistakes import TITLES
from fitmark.calculation.model_steps import family, model_behind
from fitmark.calculation.quantity import Value
from fitmark.marking.diagnosis import Diagnosis, fits_safely
from fitmark.marking.follow_through import Basis, History, Own
from fitmark.marking.parsing import Parsed

NAME = "wrong-column"
_SENTENCE = (
    "You have read another category's equation. statsmodels numbers the columns from 0, skipping "
    "the baseline."
)
_MOST_EQUATIONS = 6


def swapped_equations(
    given: Parsed, expectation: Expectation, bases: list[Basis], history: History
) -> Diagnosis | None:
    """If the answer is right with two equations swapped, later ones may have the same swap."""
    model = model_behind(expectation.answer)
    if model is None or family(model) != "multinomial":
        return None
    for basis in bases:
        if any(each.expectation.as_input is not model for each in basis.own):
            continue
        fit = basis.evaluation.value(model).point
        for pair in combinations(range(min(len(fit.equations), _MOST_EQUATIONS)), 2):
            swapped = Value(fit.with_equations_swapped(*pair))
            if fits_safely(given, expectation, Evaluation({model: swapped})):
                if model.earlier:
                    history.record(Own(model.earlier, swapped, False, blamed=expectation.variable))
                return Diagnosis(NAME, TITLES[NAME], _SENTENCE, basis)
    return None
