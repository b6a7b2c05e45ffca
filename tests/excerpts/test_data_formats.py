import json

import pytest
import yaml

from odysseus_web_mcp.excerpts import openapi
from odysseus_web_mcp.excerpts.members import find_in_members
from odysseus_web_mcp.excerpts.read import read, read_query
from odysseus_web_mcp.extract.reader import read_document
from odysseus_web_mcp.messages.excerpts import Budget, Reading, Stored, View
from odysseus_web_mcp.messages.failures import Failure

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
    outline = shown(write(SPEC), view=View.OUTLINE)
    assert "- GET /pets (#/paths/~1pets/get)" in outline and "Tables" not in outline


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


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("number", range(100, 112))
def test_focus_names_the_record_of_its_hit(indent, number):
    records = [{"id": n, "name": f"n{n}z", "price": 3 * n} for n in range(400)]
    found = shown(json.dumps(records, indent=indent), focus=f"price of n{number}z")
    assert found.partition(f"n{number}z")[0].rpartition("[at ")[2].startswith(f"#/{number}]")


FLEET = """base: &base
  port: Brest
boats:
  # the small one
  - <<: *base
    name: Tern
    tons: 2.5
    crew: {size: 3}
  - name: "null"
    home: *base
    tons: ~
    port: Cork
"""


@pytest.mark.parametrize(
    ("phrase", "place"),
    [
        ("Brest", "#/base/port, #L2"),
        ("small", "#L4"),
        ("tern", "#/boats/0/name, #L6"),
        ("size", "#/boats/0/crew/size, #L8"),
        ("home", "#/boats/1/home, #L10"),
    ],
)
def test_a_hit_in_yaml_has_its_pointer(phrase, place):
    assert f"[at {place}]" in shown(FLEET, find=phrase)


def queried(text, **asked):
    document = read_document(text.encode(), "text/plain", "http://a.example/file")
    built = read(Stored(document), Reading(**asked), Budget(4000))
    return read_query(built.database, built.reading).text.content


@pytest.mark.parametrize("fragment", ["", "/boats"])
def test_sql_reads_yaml_with_its_merged_keys(fragment):
    sql = "select port, tons from boats where crew ->> 'size' = 3"
    assert queried(FLEET, sql=sql, fragment=fragment).endswith("| Brest | 2.5 |")


def test_sql_refuses_a_bomb_of_aliases_but_its_outline_works():
    text = "a0: &a0 [{a: 1}]\n" + "".join(
        f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)
    )
    with pytest.raises(Failure, match="aliases repeat too much"):
        queried(text, sql="select 1")
    assert "(#/a60)" in shown(text, view=View.OUTLINE)


@pytest.mark.parametrize("write", [json.dumps, yaml.dump])
def test_the_cursor_gives_every_operation_of_openapi_3_once(write):
    body = {"content": {"application/json": {"schema": {"$ref": "#/components/schemas/Boat"}}}}
    spec = {
        "openapi": "3.1.0",
        "paths": {f"/boats/{n}": {"post": {"requestBody": body}} for n in range(7)},
        "components": {"schemas": {"Boat": {"properties": {"masts": {"default": 2}}}}},
    }
    stored = Stored(read_document(write(spec).encode(), "text/plain", "http://a.example/api"))
    whole, resume = "", ""
    for _ in range(40):
        excerpt = read(stored, Reading(focus="boats", resume=resume), Budget(200)).excerpt
        whole, resume = whole + excerpt.content, excerpt.resume
        if not resume:
            break
    assert [whole.count(f"POST /boats/{n}\n") for n in range(7)] == [1] * 7
    assert whole.count("masts: default: 2") == 7


def test_a_pointer_picks_among_operations_and_empty_values_show():
    post = {"security": [], "parameters": [PET, {"name": "tag", "default": ""}]}
    spec = SPEC | {"paths": {"/legs": {"get": {}}, "/pets": {"post": post}}}
    found = shown(json.dumps(spec), focus="legs", fragment="/paths/~1pets")
    assert found.startswith("[at #/paths/~1pets/post]\nPOST /pets\nsecurity: []\n")
    assert "legs: default: 4" in found and 'name: tag; default: ""' in found


def test_an_outline_has_each_document_of_a_yaml_file():
    assert "kind: Job (#/1/kind)" in shown("kind: Pod\n---\nkind: Job\n", view=View.OUTLINE)


def test_subtitles_name_who_speaks_at_each_turn():
    said = ["<v Ann>We are in New", "<v Ann>York", "<v.loud Bo>Thanks"]
    text = "WEBVTT\n" + "".join(f"\n00:01.000 --> 00:02.000\n{line}\n" for line in said)
    assert shown(text, find="New York").endswith("]\nAnn: We are in New\nYork\nBo: Thanks")


def test_a_quote_spans_the_cues_of_one_speaker_as_zoom_writes_them():
    said = ["Ann Lee: We move the", "Ann Lee: launch to March.", "Bo: Fine", "Ann Lee: by me"]
    text = "WEBVTT\n" + "".join(f"\n1\n00:01.000 --> 00:02.000\n{line}\n" for line in said)
    assert shown(text, find="move the launch").endswith(
        "00:01]\nAnn Lee: We move the\nlaunch to March.\nBo: Fine\nAnn Lee: by me"
    )
    assert "No match" in shown(text, find="launch to March. Fine")
    assert "No match" not in shown(text, find="Ann Lee: launch")


def test_a_quote_across_cues_is_found_in_an_archive():
    found = find_in_members([("a.srt", f"{SRT}to the Moon.")], "go to the moon", Budget(400), "")
    assert found.matches == 1 and found.content.startswith("[at #a.srt#L2, 00:00:01]")


def test_a_schema_that_many_operations_share_is_written_once(monkeypatch):
    looked_up, target = [], openapi._target

    def counting(spec, ref):
        looked_up.append(ref)
        return target(spec, ref)

    monkeypatch.setattr(openapi, "_target", counting)
    paths = {f"/n{n}z": {"get": {"schema": PET}} for n in range(200)}
    found = shown(json.dumps(SPEC | {"paths": paths}), focus="n7z")
    assert "GET /n7z" in found and "legs: default: 4" in found
    assert looked_up.count(PET["$ref"]) < 10
