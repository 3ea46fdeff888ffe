"""A step that a real slip has made trivial, or impossible, waits for a person."""

from tests.models.shipped import lost


def test_a_cost_of_nothing_from_a_table_with_no_errors():
    found = lost("04", "p_test >= threshold_best", 'test["default"] == 1')
    assert (found.keys(), found["cost_best"]) == ({"matrix_best", "cost_best"}, "manual")


def test_an_f1_from_a_precision_and_a_recall_of_nothing():
    found = lost("04", "fit.predict(test)\n", "fit.predict(test, which='linear')\n")
    assert found == {"p_test": "linear-predictor-for-fitted", "f1": "manual"}
