"""The child's bytes are untrusted: whatever they are, the result is bounded, valid or refused."""

import json
import random

import msgspec
import nbformat
import pytest

from fitmark.runner import protocol
from fitmark.runner.job import Limits, StepResult
from fitmark.runner.outputs import CellOutputs, room_for_output

EVENTS = [
    {"type": "Text", "name": "stdout", "text": "héllo\n"},
    {"type": "Display", "data": {"text/plain": "1", "application/json": {}}, "result_of": 1},
    {"type": "Display", "data": {"image/png": "AAAA"}, "metadata": {"a": 1}, "display_id": "d"},
    {"type": "Display", "data": {"text/html": "b"}, "display_id": "d", "update": True},
    {"type": "Clear", "wait": True},
    {"type": "Traceback", "ename": "E", "evalue": "v", "lines": ["a"]},
    {"type": "Cut"},
    {"type": "RunNote", "text": "n"},
    {"type": "Done", "serial": 1, "value": 0.5, "answer": {"kind": "list", "items": [1]}},
    {"type": "Done", "serial": 1, "failure": {"kind": "exception", "message": "m", "line": 2}},
]
ODD = [
    None,
    True,
    -1,
    0,
    10**30,
    1e308,
    float("nan"),
    "",
    "\ud800",
    "x" * 3000,
    [],
    [[1]],
    {"": {}},
]


def mutated(value, chance):
    if chance.random() < 0.05:
        return chance.choice(ODD)
    if isinstance(value, dict):
        kept = [item for item in value.items() if chance.random() > 0.02]
        return {key: mutated(item, chance) for key, item in kept}
    return [mutated(item, chance) for item in value] if isinstance(value, list) else value


def stream(chance):
    events = [mutated(chance.choice(EVENTS), chance) for _ in range(chance.randint(1, 6))]
    data = bytearray("".join(json.dumps(event) + "\n" for event in events).encode())
    for _ in range(chance.choice([0, 0, 1, 3])):
        data[chance.randrange(len(data))] = chance.randrange(256)
    return bytes(data)


def read(data, chance):
    reader, outputs, done, answers = protocol.EventReader(), CellOutputs(100, 2000), None, {}
    while data:
        size = chance.randint(1, 200)
        for event in reader.feed(data[:size]):
            if isinstance(event, protocol.Done):
                done = event
                if len(event.answer):
                    answers["x"] = protocol.read_answer(event.answer)
            elif not isinstance(event, protocol.RunNote):
                outputs.add(event)
        data = data[size:]
    return StepResult(outputs.finish(), done and done.failure, answers, done and done.value)


def test_a_mangled_stream_is_refused_or_valid():
    chance, accepted = random.Random(1), 0
    for _ in range(3000):
        try:
            result = read(stream(chance), chance)
        except protocol.Garbled:
            continue
        accepted += 1
        nbformat.v4.new_code_cell(outputs=nbformat.from_dict(result.outputs))  # Validates.
        encoded = msgspec.json.encode(result)
        assert msgspec.json.decode(encoded, type=StepResult) == result
        assert len(encoded) < 20_000
    assert 500 < accepted < 2500


@pytest.mark.parametrize(
    "line",
    [
        b'{"type": "Done", "serial": 1, "answer": ' + b"[" * 10**5 + b"]" * 10**5 + b"}",
        b'{"type": "Done", "serial": 1, "answer": ' + b"[" * 100 + b"]" * 100 + b"}",
        b'{"type": "Done", "serial": 1, "answer": 1e999}',
        b'{"type": "Done", "serial": 1, "answer": ' + b"9" * 10**4 + b"}",
        b'{"type": "Done", "serial": 1, "failure": {"kind": "not_run", "message": ""}}',
        b'{"type": "Done", "serial": 1, "failure": {"kind": "input", "message": "", "line": -1}}',
    ],
    ids=range(6),
)
def test_extremes_are_refused(line):
    with pytest.raises(protocol.Garbled):
        read(line + b"\n", random.Random(0))


def test_an_endless_line_is_refused():
    reader = protocol.EventReader()
    with pytest.raises(protocol.Garbled):
        for _ in range(17):
            list(reader.feed(b" " * (1 << 20)))


def test_what_came_before_garbage_in_one_read_is_kept():
    said = protocol.Text("stdout", "so far")
    events = protocol.EventReader().feed(msgspec.json.encode(said) + b"\n\xff{\n")
    assert next(events) == said
    with pytest.raises(protocol.Garbled):
        next(events)


def test_a_notebook_of_floods_is_bounded():
    limits, shown = Limits(output_kb=64), 0
    for _ in range(1000):
        outputs = CellOutputs(*room_for_output(limits, shown))
        outputs.add(protocol.Text("stdout", "x" * 70_000))
        for _ in range(20):
            outputs.add(protocol.Display({"text/plain": "x" * 4000}))
        shown += sum(len(str(output)) for output in outputs.finish()[:-1])
    assert shown < 9 * 64 * 1024
