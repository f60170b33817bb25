"""Whatever a server sends as an error, it is sorted, and the request's text is not passed on."""

import json

import httpx
from hypothesis import given, settings
from hypothesis import strategies as st

from clausebook.llm.errors import classify

QUICK = settings(max_examples=60, derandomize=True, deadline=None)
NAMES = st.sampled_from(["error", "message", "detail", "metadata", "raw", "retryDelay", "code"])
LEAVES = (
    st.none() | st.integers() | st.text(max_size=20) | st.sampled_from(["1.2.3s", "retry in 5m3s", "\ud800"])
)
BODIES = st.recursive(
    LEAVES, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner), max_leaves=6
)
WORDS = st.sampled_from(["Supplier", "pays", "$9,000", '"Buyer"', "it's", "甲方", "租金", "\n", "café"])


def fault_for(body, status=400, sent="", retry_after=""):
    response = httpx.Response(status, text=body, headers={"retry-after": retry_after})
    return classify(httpx.HTTPStatusError("", request=None, response=response), [], sent)


@QUICK
@given(BODIES, st.sampled_from([400, 429, 502]), st.sampled_from(["", "7", "soon", "1e999", "-1"]))
def test_any_body_gives_short_words_that_can_be_stored(body, status, retry_after):
    fault = fault_for(json.dumps(body), status, retry_after=retry_after)
    assert 0 < len(fault.detail.encode().decode()) <= 300
    assert fault.kind.transient == (status != 400)


@QUICK
@given(st.lists(WORDS, min_size=20, max_size=40).map(" ".join), st.sampled_from([str, repr, json.dumps]))
def test_echo_of_the_request_is_taken_out(text, echo):
    fault = fault_for(json.dumps({"error": {"message": f"Bad input: {echo(text)}"}}), sent=text)
    assert fault.detail.replace("[text]", "").strip("'\" ") == "Bad input:"


def test_a_proxys_page_and_a_gateways_body_give_their_words_alone():
    page = f"<html><head><style>{'p {color: red} ' * 40}</style></head><h1>Blocked by policy</h1></html>"
    assert fault_for(page, 403).detail == "Blocked by policy"
    assert fault_for('{"code": "InvalidParameter", "msg": "Region closed"}').detail == "Region closed"
