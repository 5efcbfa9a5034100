"""The wait for one sentence, from text to roles, through the API."""

import json
import statistics

from .. import report
from ..bench import Bench, Failure
from ..client import Client, Reply
from ..service import serve
from . import ours
from .inputs import TestSet

ROUTE = "/api/v1/parses"
LENGTH = 25
AIM_SECONDS = 0.06


def parse_each(client: Client, test: TestSet, **choices: str) -> list[Reply]:
    """Each wording is sent only once, so that no cache can answer."""
    texts = sorted(
        {sentence.text for sentence in test.sentences if len(sentence.words) == LENGTH and sentence.has_verb}
    )
    bodies = [json.dumps({"text": text, **choices}).encode() for text in texts]
    replies = [client.expect("POST", ROUTE, [body], {"Content-Type": "application/json"}) for body in bodies]
    if not any(sentence["propositions"] for reply in replies for sentence in json.loads(reply.body)["sentences"]):
        raise Failure(f"{ROUTE} gave no sentence any roles")
    return replies


def rows(bench: Bench, test: TestSet) -> list[report.Row]:
    with serve(bench, "--device", "cpu", extra=ours.threads()) as service:
        first, *warm = parse_each(service.client, test)
    median = statistics.median(reply.seconds for reply in warm)
    return [
        report.Row(f"The first wait for a sentence of {LENGTH} words", report.seconds(first.seconds)),
        report.at_most(f"The median of the next {len(warm)}", median, AIM_SECONDS, report.seconds),
    ]
