import json

import pytest
import yaml

from odysseus_web_mcp.excerpts.read import read
from odysseus_web_mcp.extract.reader import read_document
from odysseus_web_mcp.messages.excerpts import Budget, Reading, Stored, View

SRT = (
    "1\n00:00:01,000 --> 00:00:02,000\nWe choose <i>to go</i>\n\n2\n00:00:03,000 --> 00:00:04,000\n"
)
PET = {"$ref": "#/definitions/Pet"}
SPEC = {
    "swagger": "2.0",
    "paths": {"/pets": {"get": {}, "post": {"parameters": [{"in": "body", "schema": PET}]}}},
    "definitions": {"Pet": {"properties": {"legs": {"default": 4}, "mother": PET}}},
}


def shown(text, **asked):
    document = read_document(text.encode(), "text/plain", "http://a.example/file")
    result = read(Stored(document), Reading(**asked), Budget(4000))
    if result.excerpt:
        return result.excerpt.content
    return result.text.content[int(result.reading.resume or 0) : result.reading.stop or None]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_quote_across_cues_has_its_time(end):
    found = shown(f"{SRT}to the Moon.\n".replace("\n", end), find="to go to the moon")
    assert found == "[at #L2, 00:00:01]\nWe choose to go\nto the Moon."


@pytest.mark.parametrize("write", [json.dumps, yaml.dump])
def test_focus_gives_a_whole_operation(write):
    found = shown(write(SPEC), focus="create a pet")
    assert found.startswith("[at #/paths/~1pets/post]\nPOST /pets\n")
    assert found.count("legs: default: 4") == 2
    assert "- GET /pets (#/paths/~1pets/get)" in shown(write(SPEC), view=View.OUTLINE)


def test_yaml_has_pointers_and_its_aliases_are_not_expanded():
    text = "é😀: x\r\na0: &a0 [lol]\r\n"
    text += "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\r\n" for n in range(60))
    assert shown(text, fragment="/a2/1/0/0") == "lol"
    assert "(#/a60)" in shown(text, view=View.OUTLINE)


def test_a_hit_in_json_shows_its_record():
    records = [{"id": n, "note": "x " * 150, "name": f"n{n}z"} for n in range(40)]
    assert json.dumps(records[7]) in shown(json.dumps(records), find="n7z")
    assert json.dumps(records[7]) in shown(json.dumps(records), focus="n7z")


def test_broken_yaml_names_its_line():
    document = read_document(b"# A note\ra:\r\tb: 1\r", "text/plain", "http://a.example/a.yaml")
    warnings = read(Stored(document), Reading(fragment="/a"), Budget(400)).warnings
    assert warnings[0].startswith("This is not valid YAML. Line 3:")
