import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from agent.tools.outside.schemas import MOST_NODES, portable
from tests.fakes.model_rules import objections_to_schema

TEXT = {"type": "string"}
NODE = {"type": "object", "properties": {"next": {"$ref": "#/$defs/node"}}, "required": ["next", "missing"]}


@pytest.mark.parametrize(
    ("written", "sent"),
    [
        ({"type": "array"}, {"type": "array", "items": {}}),
        ({"type": ["array", "null"], "items": [TEXT]}, {"type": "array", "items": TEXT}),
        ({"anyOf": [TEXT, {"type": "null"}], "default": None, "description": "Who"}, TEXT | {"description": "Who"}),
        ({"oneOf": [{"const": "a"}, {"type": "integer"}]}, {"anyOf": [TEXT | {"enum": ["a"]}, {"type": "integer"}]}),
        (TEXT | {"format": "date", "required": True}, TEXT | {"description": '(format: "date")'}),
        (
            {"allOf": [{"$ref": "#/$defs/node"}]},
            {"type": "object", "properties": {"next": {"type": "object"}}, "required": ["next"]},
        ),
        ({"$ref": "https://example.org/far.json"}, {}),
    ],
)
def test_an_argument_keeps_its_meaning(written, sent):
    assert portable({"properties": {"a": written}, "$defs": {"node": NODE}})["properties"]["a"] == sent


def test_a_choice_at_the_top_offers_every_argument():
    choices = [{"properties": {name: TEXT}, "required": [name]} for name in ("id", "email")]
    sent = portable({"properties": {"team": TEXT}, "required": ["team"], "oneOf": choices})
    assert sent == {"type": "object", "properties": dict.fromkeys(("id", "email", "team"), TEXT), "required": ["team"]}


def test_references_do_not_multiply_without_end():
    levels = {
        str(level): {"properties": {name: {"$ref": f"#/$defs/{level + 1}"} for name in "abcd"}} for level in range(30)
    }
    assert json.dumps(portable({"$ref": "#/$defs/0", "$defs": levels})).count("type") < 2 * MOST_NODES


KEYWORDS = ("type", "properties", "items", "required", "anyOf", "oneOf", "allOf", "enum", "const", "$ref", "not", "a")
LEAVES = st.sampled_from(("array", "object", "string", "null", "#", "#/properties/a", "a", 1, True, None))
ANYTHING = st.recursive(
    LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYWORDS), inner)
)


@given(st.dictionaries(st.sampled_from(KEYWORDS), ANYTHING))
def test_whatever_a_server_lists_becomes_a_schema_that_providers_take(schema):
    for sent in (portable(schema), portable({"properties": {"a": schema}})):
        Draft202012Validator.check_schema(sent)
        assert not list(objections_to_schema(sent))
