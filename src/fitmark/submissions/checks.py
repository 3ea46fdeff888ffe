"""Where each test goes: after the work that answers it, and before work that reuses its names."""

from collections import defaultdict

from fitmark.submissions.cells import squeeze
from fitmark.submissions.layout import Layout, Piece
from fitmark.submissions.repairs import Mending


def place_tests(layout: Layout) -> None:
    Placement(layout).apply()


class Placement:
    """A position is an index into the pieces that are not tests. A test goes after a position."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.release = layout.release
        self.tests: dict[int, Piece] = {}
        self.stood: dict[int, int] = {}
        self.pieces: list[Piece] = []
        for piece in layout.pieces:
            if piece.released is not None and layout.role(piece) == "test":
                self.tests[piece.released] = piece
                self.stood[piece.released] = len(self.pieces) - 1
            else:
                self.pieces.append(piece)
        self.position = {p.released: at for at, p in enumerate(self.pieces)}
        self.setters: dict[str, list[int]] = defaultdict(list)
        self.work: dict[int | None, list[int]] = defaultdict(list)
        for at, piece in enumerate(self.pieces):
            if piece.cell_type != "code" or (piece.untouched and layout.role(piece) == "answer"):
                continue
            # Setting a name to None takes the answer away as surely as any other value.
            for name in piece.names.sets | piece.names.blanks:
                self.setters[name].append(at)
            if layout.is_work(piece):
                self.work[piece.question].append(at)

    def apply(self) -> None:
        after: dict[int, list[Piece]] = defaultdict(list)
        latest: dict[int | None, int] = {}
        for index in self.release.tests:
            question = self.release.section[index]
            # One question's tests may build on each other, so they keep their order.
            at = latest[question] = max(self._place(index), latest.get(question, -1))
            after[at].append(self.tests[index])
            if at != self.stood[index] and not self.tests[index].restored:
                self.layout.record(Mending.CHECK_MOVED, index)
        pieces = list(after[-1])
        for at, piece in enumerate(self.pieces):
            pieces += [piece, *after[at]]
        self.layout.pieces = pieces

    def _place(self, test: int) -> int:
        answers = self.release.tested[test]
        if not answers:
            earlier = [self.position.get(index, -1) for index in range(test)]
            return max(self.stood[test], *earlier[-1:], -1)
        own = sorted(at for answer in answers for at in self.work[answer])
        usual, trusted = self._usual_place(test, answers)
        if not any(at <= usual for at in own) and not self.release.wanted[test]:
            # Nothing says what a wholly hidden test looks at, and there is nothing else to mark.
            return max([usual, *own])

        sources = {
            name: self._source(name, own, usual, trusted, answers[-1])
            for name in sorted(self.release.wanted[test])
        }
        found = {name: at for name, at in sources.items() if at is not None}
        place = max([usual, *found.values()])
        for name, source in found.items():
            spoiler = next((at for at in self.setters[name] if source < at <= place), None)
            if spoiler is not None and not self._repeats(spoiler, source):
                if spoiler > max(found.values()):
                    place = spoiler - 1
                else:
                    self.layout.record(Mending.SET_TWICE, name)
        return place

    def _usual_place(self, test: int, answers: list[int]) -> tuple[int, bool]:
        """Where the test goes if no name says otherwise, and whether the student had it there."""
        answer = self.position[answers[-1]]
        stood, floor = self.stood[test], answer
        for at in range(answer + 1, len(self.pieces)):
            piece = self.pieces[at]
            if piece.released is not None and not answers[0] <= piece.released < test:
                if piece.cell_type == "code" or at > stood or stood < answer:
                    break
            elif piece.released is not None or piece.question in answers:
                floor = at
        else:
            at = len(self.pieces)
        given = range(answers[-1], test)
        given_code = [self.position.get(i, -1) for i in given if self.release.is_code(i)]
        if not self.tests[test].restored and max(given_code) <= stood < at:
            return stood, True
        return max(floor, *given_code), False

    def _source(
        self, name: str, own: list[int], usual: int, trusted: bool, question: int
    ) -> int | None:
        """The position of the cell whose value of `name` is the answer."""
        everyone = self.setters[name]
        setters = [at for at in everyone if name in self.pieces[at].names.sets]
        ours = [at for at in setters if at in own]
        above = [at for at in ours if at <= usual]
        below = [at for at in ours if at > usual]
        answer = self.position[question]
        if above:
            first = next((at for at in above if at >= answer), above[0])
            source = above[-1]
            if not self._repeats(source, first) and (not trusted or source < answer):
                self._doubt(name, source)
            below = [at for at in below if not self._repeats(at, source)]
            below = [
                at
                for at in below
                if self.pieces[at].copy_of is not None or self._near(at, question)
            ]
            if below:
                self.layout.record(Mending.SET_TWICE, name)
                if self._is_correction(below[-1], source, question):
                    return below[-1]
            return source
        earlier = [at for at in setters if at <= usual]
        wanted = self.release.wanted[question]
        answered = any(at <= usual and self.pieces[at].names.sets & wanted for at in own)
        if earlier and answered:
            # The test also uses something from an earlier question.
            return None
        if below:
            if not all(self._repeats(at, below[0]) for at in below):
                self._doubt(name, below[-1])
            return below[-1]
        return self._source_elsewhere(name, setters, usual, question)

    def _source_elsewhere(
        self, name: str, setters: list[int], usual: int, question: int
    ) -> int | None:
        """Look among the cells of other questions, leaving out those that are asked for `name`."""
        spare = [at for at in setters if self.layout.is_work(self.pieces[at])]
        spare = [at for at in spare if not self._is_asked_for(name, at)]
        later = [at for at in spare if at > usual]
        if any(at <= usual for at in setters):
            later = [at for at in later if self.pieces[at].released is None]
        if not later:
            if not spare or spare[-1] > usual:
                return None
            self._claim(spare[-1], question)
            return spare[-1]
        source = later[0]
        for at in later[1:]:
            if at == source + 1 and name in self.pieces[at].names.uses:
                source = at
        if any(not later[0] <= at <= source and not self._repeats(at, source) for at in spare):
            self.layout.record(Mending.SET_TWICE, name)
        self.layout.record(Mending.ELSEWHERE, question)
        self._claim(source, question)
        return source

    def _claim(self, at: int, question: int) -> None:
        """An added cell that is the only answer to a question is work on it, wherever it is."""
        piece = self.pieces[at]
        taken = (
            piece.question is not None and piece.names.sets & self.release.wanted[piece.question]
        )
        if piece.released is None and not taken and not self.work[question]:
            piece.question = question

    def _is_asked_for(self, name: str, at: int) -> bool:
        question = self.pieces[at].question
        return question is not None and name in self.release.wanted[question]

    def _is_correction(self, at: int, source: int, question: int) -> bool:
        """Whether a second attempt below the check, rather than the first, is the one to mark."""
        first, second = self.pieces[source], self.pieces[at]
        if second.copy_of == question and self._near(at, question):
            return True
        checks = [t for i, t in self.tests.items() if self.release.section[i] == question]
        checked = max((check.origin.run for check in checks), default=0)
        return not first.names.parses or first.origin.run < second.origin.run < checked

    def _near(self, at: int, question: int) -> bool:
        """Whether a cell below the check comes before the next part of the assignment."""
        between = self.pieces[self.position[question] : at]
        return all(p.released is None or p.question == question for p in between)

    def _doubt(self, name: str, at: int) -> None:
        """A cell that builds on the value is a next step; one that starts afresh is a rival."""
        if name not in self.pieces[at].names.uses:
            self.layout.record(Mending.SET_TWICE, name)

    def _repeats(self, at: int, other: int) -> bool:
        return squeeze(self.pieces[at].source) == squeeze(self.pieces[other].source)
