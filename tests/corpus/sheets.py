"""Reads the tables in sheets/. README.md describes their format."""

from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

FOLDER = Path(__file__).with_name("sheets")
FULL_MARKS = ("right", "rounded", "follows")
NO_MARKS = ("wrong", "near", "refused", "unreadable", "blank", "error", "waits")


@dataclass
class Answer:
    question: str
    label: str
    credit: Fraction
    code: str
    place: str

    @property
    def is_mistake(self):
        return self.label not in (*FULL_MARKS, *NO_MARKS, "partly")


@dataclass
class Sheet:
    name: str
    files: dict = field(default_factory=dict)
    given: list = field(default_factory=list)
    regions: dict = field(default_factory=dict)
    solutions: dict = field(default_factory=dict)
    scripts: list = field(default_factory=list)
    """Each is the answers in which one student departs from the solutions."""


def read_answer(question, head, code, place):
    label, _, share = head.strip().partition(" ")
    credit = Fraction(share or int(label in FULL_MARKS))
    return Answer(question, label, credit, code, place)


def read_sheet(path):
    sheet = Sheet(path.stem)
    definitions, question, answer = ["from fitmark import key"], None, None
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        word, _, rest = line.partition(" ")
        head, _, code = line.partition("|")
        code, place = code.removeprefix(" "), f"{path.name}:{number}"
        if not line or word == "#":
            continue
        if word == "data":
            name, file = rest.split()
            sheet.files[name] = file
        elif word == "given":
            sheet.given.append(rest)
        elif word == "key":
            definitions.append(rest)
        elif word == "?":
            question, _, quantity = rest.partition(": ")
            assert question not in sheet.regions, place
            expect = f'key.expect("{question}", {quantity})'
            sheet.regions[question] = "\n".join([*definitions, expect])
            definitions = definitions[:1]
        elif word == "story":
            question = None
            sheet.scripts.append([])
        elif not head.strip():
            answer.code += f"\n{code}"
        elif question:
            answer = read_answer(question, head, code, place)
            sheet.solutions.setdefault(question, answer)
            sheet.scripts.append([answer])
        else:
            asked, _, head = head.partition(":")
            answer = read_answer(asked, head, code or sheet.solutions[asked].code, place)
            sheet.scripts[-1].append(answer)
    return sheet


SHEETS = {path.stem: read_sheet(path) for path in sorted(FOLDER.glob("*.txt"))}
ANSWERS = [answer for sheet in SHEETS.values() for script in sheet.scripts for answer in script]
