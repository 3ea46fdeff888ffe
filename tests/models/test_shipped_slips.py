"""Slips in the shipped assignments that later answers rest on, each charged once."""

from tests.models.shipped import lost


def test_the_wait_for_several_refusals_follows_the_wait_for_one():
    slip = "mean_wait = 1 / 0.35", "mean_wait = 0.65 / 0.35"
    later = "mean_audit = my.wanted / 0.35", "mean_audit = my.wanted * mean_wait"
    assert lost("01", *slip, *later) == {"mean_wait": "failures-for-trials"}


def test_the_standard_error_follows_a_wine_at_the_medians():
    assert lost("03", '"].mean()', '"].median()') == {"eta_wine": "another-value"}


def test_brant_s_p_values_follow_an_alphabetical_order():
    found = lost("05", '"result", ladder, [', '"result", sorted(ladder), [')
    assert found == {"brant_all": "order-alphabetical"}


def test_rows_that_were_paid_for_do_not_hide_a_later_fit_s_own_slip():
    found = lost(
        "07",
        "nb_fit = smf.negativebinomial(",
        "nb_fit = smf.glm(",
        "exposure=entries).fit(maxiter=200)",
        "exposure=entries, family=sm.families.NegativeBinomial()).fit()",
        'nb_fit.params["alpha"]',
        "nb_fit.family.alpha",
        after_setup="authorities = authorities[authorities.fails > 0]",
    )
    assert found["nb_fit"] == "alpha-left-at-1"


def test_the_exam_s_larger_slope_may_be_copied_from_the_summary():
    copied = 'b["chronic"] * my.chronic', 'round(b["chronic"], 4) * my.chronic'
    assert lost("09", *copied) == {}
