"""Numbers, letters and names as students type them. Checks and marking read them alike."""

import pytest

from coursetools import NotReady, check, letters_in, near_names, numbers_in


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("7/20", [0.35]), ("2:8", [0.25]), ("$1,178,400", [1178400]), ("-£12.50", [-12.5]),
        ("12.3 schools", [12.3]), ("0,169", [0.169]), ("16.9 per cent", [0.169]),
        ("−1e-3", [-0.001]), ("Authority 56", [56]), ("Two", [2]),
        ("p = 0.03", [0.03]), ("About 1.2 million dollars.", [1.2e6]), ("1,883.4", [1883.4]),
        ("The odds ratio is 1.5", [1.5]), ("0.9 to 1.1", [0.9, 1.1]), ("[0.9, -1.1]", [0.9, -1.1]),
        ("32 out of 160", [0.2]), ("1 in 4", [0.25]), ("a factor of 1.5", [1.5]), ("No. 56", [56]),
        ("95% CI: 0.6 - 0.8", [0.6, 0.8]), ("between 0.6 and 0.8", [0.6, 0.8]),
        ("95% confidence interval (0.6, 0.8)", [0.6, 0.8]), ("0.6–0.8", [0.6, 0.8]),
        ("lower 0.6, upper 0.8", [0.6, 0.8]), ("0.35 (to 2 places)", [0.35]),
        ("2.5 x 10^-3", [0.0025]), ("P(X=30) = 0.05", [0.05]), ("174/5 = 34.8", [34.8]),
        ("c1 = 2.2, c2 = 4.3", [2.2, 4.3]), ("1 ± 0.25", [0.75, 1.25]), ("$1 020 400", [1020400]),
        ("12 percentage points", [0.12]), ("5.1, overdispersed", [5.1]), ("14 visits/year", [14]),
    ],
)  # fmt: skip
def test_numbers_in_text(text, numbers):
    assert numbers_in(text) == pytest.approx(numbers)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "a sixth",
        "0.1 or 0.2",
        "not 3",
        "3 or more",
        "< 0.05",
        "1/0",
        "nan",
        "2e",
        "1.2.3",
        "p = 1 or p = 2",
    ],
)
def test_text_that_spells_no_number(text):
    with pytest.raises(ValueError):
        numbers_in(text)


@pytest.mark.parametrize("text", ["under 5", "minus 3", "log 2", "below 0.05", "two or three"])
def test_a_word_that_changes_a_number_is_no_label(text):
    with pytest.raises(ValueError):
        numbers_in(text)


def test_the_check_takes_odds_in_words():
    exec("check.number('odds')", {"check": check, "odds": "3 to 2"})
    with pytest.raises(NotReady):
        exec("check.number('odds')", {"check": check, "odds": "3 and 2"})


@pytest.mark.parametrize("text", ["12.5% lower", "a fall of 12.5%", "The odds decrease by 12.5%."])
def test_a_fall_in_per_cent_is_negative(text):
    assert numbers_in(text, in_per_cent=True) == [-12.5]


@pytest.mark.parametrize(
    ("text", "letters"),
    [
        ("(B)", "b"), ("a and c", "ac"), ("ad", "ad"), ("The answer is c", "c"), ("**a.**", "a"),
        ("d. There is too little between them: a gap of 1", "d"), ("a, because it fits", "a"),
        ("I'd say c", "c"), ("a and c are true", "ac"),
        ("b. Yes, or maybe c", "bc"), ("b or c", "bc"), ("a. This one. c. That one.", "ac"),
    ],
)  # fmt: skip
def test_letters_in_text(text, letters):
    assert letters_in(text, set("abcd")) == set(letters)


@pytest.mark.parametrize("text", ["not b", "A straight line has no floor"])
def test_text_that_picks_no_letter(text):
    with pytest.raises(ValueError):
        letters_in(text, set("abcd"))


def test_near_names():
    assert near_names("lr", ["LR", "lr_p", "ll"]) == ["LR"]
    assert near_names("n_zero", ["n_zeros", "n_rows"]) == ["n_zeros"]
    assert near_names("z_corrected", ["z_corr", "p_corr"]) == ["z_corr"]
    assert near_names("odds_1", ["odds_2", "p"]) == []


def test_the_check_accepts_them_and_suggests_a_name(capsys):
    names = {"check": check, "p": "7/20", "pick": "d. There is too little", "LR": 3}
    exec("check.number('p'); check.choice('pick', 'abcd')", names)
    assert capsys.readouterr().out.count("right form") == 2
    with pytest.raises(NotReady, match="Did you mean LR"):
        exec("check.number('lr')", names)


@pytest.mark.parametrize(
    "text",
    [
        "p != 0.3", "p <= 0.05", "never 0.3", "inverse of 4", "logit 0.3", "double 0.3", "neg 2",
        "4:1 against", "3 hundred", "5 per thousand", "3 and a half", "3 and above", "2 (negative)",
        "0.1 (perhaps 0.2)", "0.1 (not sure, or 0.2)", "0.1 but perhaps it is 0.2",
        "a is " * 100 + "1" * 499 + "!", "1" * 500 + "/" + "1" * 498 + "!",
    ],
    ids=lambda text: text[:30],
)  # fmt: skip
def test_a_number_is_not_taken_from_words_that_change_it(text):
    with pytest.raises(ValueError):
        numbers_in(text)


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("decrease: 12%", [-12]), ("12% (a fall)", [-12]), ("-12 (a fall)", [-12]),
        ("12% more dropouts", [12]), ("lower 12%, upper 20%", [12, 20]), ("lower limit 12", [12]),
        ("lower = 1.5 upper = 2.5", [1.5, 2.5]), ("95% confidence", [95]), ("equal to 3", [3]),
        ("1.5 (OR)", [1.5]),
    ],
)  # fmt: skip
def test_which_way_a_change_in_per_cent_goes(text, numbers):
    assert numbers_in(text, in_per_cent=True) == numbers


@pytest.mark.parametrize(
    "text", ["12% higher for lower incomes", "falls by 12% to 20%", "14 falls", "no fall of 12%"]
)
def test_a_change_that_could_go_either_way(text):
    with pytest.raises(ValueError):
        numbers_in(text, in_per_cent=True)


@pytest.mark.parametrize(
    "text", ["b is wrong", "b isn't right", "b, perhaps c", "b and c because of x", "d.f. are 3"]
)
def test_a_first_letter_that_is_not_the_whole_choice(text):
    with pytest.raises(ValueError):
        letters_in(text, set("abcd"))


@pytest.mark.parametrize("text", ["b, not c", "b, since c = 0", "b. Not linear", "b: a poor fit"])
def test_a_first_letter_that_is(text):
    assert letters_in(text, set("abcd")) == {"b"}


@pytest.mark.parametrize("pick", [0.3, "0.3", "Both"])
def test_the_check_lets_an_option_s_own_words_through(pick, capsys):
    exec("check.choice('pick', 'abc')", {"check": check, "pick": pick})
    assert "Its letter is safer" in capsys.readouterr().out
