"""A simulated student's work and a simulated class, for the pages to show."""

import base64
import io
import math
import random
from datetime import UTC, datetime
from functools import cache
from urllib.parse import quote

from fitmark.reports.feedback_page import Section
from fitmark.reports.inert import inert_cell
from fitmark.results import Note, Part, QuestionResult, StudentResult

ODDS = r"0.203 is the odds. Divide by $1 + \text{odds}$ to get the probability."


def markdown(source, **extra):
    return {"cell_type": "markdown", "id": "m", "metadata": {}, "source": source, **extra}


def code(source, *outputs):
    cell = {"cell_type": "code", "id": "c", "metadata": {}, "source": source}
    return cell | {"execution_count": 1, "outputs": list(outputs)}


def shown(data, metadata=None):
    return {"output_type": "display_data", "data": data, "metadata": metadata or {}}


def printed(text, name="stdout"):
    return {"output_type": "stream", "name": name, "text": text}


def raised(name, value, traceback=()):
    return {"output_type": "error", "ename": name, "evalue": value, "traceback": list(traceback)}


@cache
def plot(kind="png"):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5, 3), layout="tight")
    rates = range(5, 31)
    axes = figure.add_subplot(xlabel="Interest rate", ylabel="P(default)")
    axes.plot(rates, [1 / (1 + math.exp(5 - 0.16 * rate)) for rate in rates])
    file = io.BytesIO()
    figure.savefig(file, format=kind)
    return file.getvalue().decode() if kind == "svg" else base64.b64encode(file.getvalue()).decode()


def table(rows=3):
    import pandas as pd

    frame = pd.DataFrame({"rate": [7.5 + row for row in range(rows)], "grade": "A<B"})
    return {"text/html": frame._repr_html_(), "text/plain": repr(frame)}


def question(name="p", outcome="correct", score=1.0, max_score=1.0, title=None, **extra):
    return QuestionResult(
        name, "hw", title or f"Title of {name}", outcome, score, max_score, **extra
    )


def student(questions, name="s001", status="graded", **extra):
    score = sum(q.score or 0 for q in questions) - extra.get("penalty", 0)
    most = sum(q.max_score for q in questions)
    return StudentResult(name, status, score, most, questions=tuple(questions), **extra)


def link(name, _question):
    return f"{quote(name, safe='')}/hw.html"


def whole_page():
    """A result and its sections, with 25 questions that end in every way."""
    prompt = (
        r"Work out $\eta = b_0 + b_1 x$, then $$p = \frac{e^{\eta}}{1 + e^{\eta}}$$ Keep 3 digits."
        "\n\n| Term | Estimate |\n|---|--:|\n| Intercept | −5.01 |\n| `rate` | 0.159 |"
    )
    worked = [
        r"The log-odds are $\eta = -5.01 + 0.159 \times 21.5 = -1.594$, and $\log p < 0$.",
        r"$$\begin{aligned} p &= \frac{\text{odds}}{1 + \text{odds}} \\"
        r" &= \frac{\exp(-1.594)}{1 + \exp(-1.594)} = 0.169 \end{aligned}$$",
    ]
    slip = Part("p_hat", "mistake", 0, "0.203", ODDS, "odds-for-p", "Odds given for a probability")
    traceback = ["\x1b[31mNameError\x1b[39m   Traceback", "----> 1 ratio = np.exp(b1)"]
    essay = (
        "## My reading\nEach point multiplies the odds by $e^{0.159} \\approx 1.17$, with p < 0.05."
        " A loan of $5,000 and one of $9,000 are **alike**.\n\n- odds are not risks\n- nor causes"
    )
    ends = [
        (question("fit", title="Fit the logit model", score=2, max_score=2,
                  parts=(Part("fit", "correct", 1, "Logit of default on rate, 9,857 rows"),)),
         [code('fit = smf.logit("default ~ rate", data=loans).fit()  # Newton\nloans.head(3)',
               printed("Optimization terminated successfully.\n" * 40), shown(table()))]),
        (question("p", "mistake", 0, 2, "From odds to a probability", parts=(slip,)),
         [code("p_hat = np.exp(eta)\np_hat", shown({"text/plain": "0.2031"}), shown(table()))]),
        (question("n", "follow_through", title="Expected defaults in 1,000 loans",
                  parts=(Part("expected", "follow_through", 1, "203"),)),
         [code("expected = 1000 * p_hat")]),
        (question("ci", "partial", 1, 2, "An interval for the odds ratio", parts=(
            Part("low", "correct", 1, "1.15"),
            Part("high", "wrong", 0, "1.31", "This is not the upper end of the interval."))),
         [code("low, high = 1.15, 1.31")]),
        (question("or", "error", 0, title="Odds ratio per point",
                  message="The cell stopped at line 1: `b1` is not defined."),
         [code("ratio = np.exp(b1)", raised("NameError", "name 'b1' is not defined", traceback))]),
        (question("plot", "manual", None, 3, "Plot the fitted curve", kind="manual"),
         [code("plt.plot(rates, fit.predict(grid))", shown({"image/png": plot()}))]),
        (question("essay", "partial", 2, 3, "Explain the slope", kind="manual", hand_marked=True,
                  comment="Clear. Say *per percentage point*, and give the interval for $e^b$."),
         [markdown(essay)]),
        (question("aic", "key_error", None, title="Compare by AIC",
                  parts=(Part("aic", "key_error", None, "3811.2"),)), [code("aic = fit.aic")]),
        (question("pct", "wrong", 1, title="Percent change in the odds", hand_marked=True,
                  parts=(Part("change", "wrong", 0, "17", "This is not the change."),)),
         [code("change = 17")]),
    ]  # fmt: skip
    for number in range(16):
        parts = (Part(f"x{number}", "correct", 1, f"0.{number + 11}"),)
        ends.append((question(f"x{number}", parts=parts), [code(f"x{number} = np.exp(b * 2)")]))
    given = [shown({"text/markdown": "Your rate is $x = 21.5$."})]
    solution = [code("p_hat = odds / (1 + odds)")]
    sections = [
        Section(q, prompt, given, [inert_cell(cell) for cell in work])
        if q.id != "p"
        else Section(q, prompt, given, [inert_cell(cell) for cell in work], worked, solution)
        for q, work in ends
    ]
    result = student(
        [q for q, _ in ends],
        notes=(Note("We marked “hw (1).ipynb”, which holds your work."),),
        penalty=1.5,
        penalty_reason="Handed in 1 day late, at 5% a day.",
        handed_in=datetime(2026, 3, 9, 14, 5, tzinfo=UTC),
    )
    return result, sections


def simulated_class(size, questions=12, seed=1):
    """Abler students get more right; the last question waits for a hand mark."""
    rng = random.Random(seed)
    results = []
    for number in range(size):
        ability, answers = rng.gauss(0, 1.2), []
        for index in range(questions):
            points = 1 + index % 2
            if rng.random() < 1 / (1 + math.exp(index / 4 - 2.4 - ability)):
                part = Part("x", "correct", 1, "0.169")
            elif index % 3 == 0:
                part = Part(
                    "x", "mistake", 0, "0.203", ODDS, "odds", "Odds given for a probability"
                )
            elif index % 3 == 1:
                value = 0.831 if rng.random() < 0.6 else rng.random()
                part = Part("x", "wrong", 0, f"{value:.3f}", number=value)
            else:
                part = Part("x", "unanswered", 0)
            answers.append(
                question(f"q{index}", part.outcome, points * part.credit, points, parts=(part,))
            )
        answers.append(question("essay", "manual", None, 3, kind="manual"))
        results.append(student(answers, f"s{number:04}", variant=number % 50))
    return results
