"""Compare dependency parsers: official scores, significance, tree diffs and semantic roles.

>>> import parselens
>>> demo = parselens.demo()
>>> parselens.compare(demo.gold, demo.systems).headline
'udpipe-swap leads with LAS 90.07, 2.87 points ahead of udpipe-projective.'
"""

from ._comparison import Comparison, Search, compare
from ._demo import Demo, demo
from ._errors import InputError, InputWarning
from ._figures import Figure
from ._gold import Gold
from ._native import VERSION
from ._parse import Parsed, label_roles, parse
from ._run import Agreement, agree, run
from ._suite import Suite, suite

__version__ = VERSION

__all__ = [
    "Agreement",
    "Comparison",
    "Demo",
    "Figure",
    "Gold",
    "InputError",
    "InputWarning",
    "Parsed",
    "Search",
    "Suite",
    "agree",
    "compare",
    "demo",
    "label_roles",
    "parse",
    "run",
    "suite",
]
