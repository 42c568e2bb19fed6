import pytest

from stream.records.inputs import Post
from stream.records.internal import Origin, Received
from stream.stages.isolation import run_isolated

RECORDS = [Received(Post(text=f"post {line}"), str(line), 0, Origin("in.jsonl", line)) for line in range(9)]


def failing_on_line_five(error):
    def stage(records):
        if any(record.origin.line == 5 for record in records):
            raise error
        return list(records)

    return stage


def test_a_record_that_breaks_a_stage_is_dead_lettered_in_place():
    results = run_isolated("detect", failing_on_line_five(ValueError("bad shape")), RECORDS)
    letter = results.pop(5)
    assert results == RECORDS[:5] + RECORDS[6:]
    assert (letter.line, letter.stage, letter.cause) == (5, "detect", "ValueError: bad shape")
    assert Post.model_validate_json(letter.input).text == RECORDS[5].event.text


def test_a_fault_of_the_machine_is_not_blamed_on_a_record():
    with pytest.raises(MemoryError):
        run_isolated("detect", failing_on_line_five(MemoryError()), RECORDS)
