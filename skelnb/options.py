"""Reads the values given to -p and -o, and to papermill's -p."""

import re
from typing import Any

import yaml

# YAML 1.1, which PyYAML speaks, would read `no` as False, `16:9` as 969, `010` as 8 and `1e-3` as text.
_NOT_TEXT = {
    "null": r"null|Null|NULL|~|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9]\d*)",
    "float": r"[-+]?((\d+\.\d*|\.\d+)([eE][-+]?\d+)?|\d+[eE][-+]?\d+|\.inf)",
}


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers = {
        None: [(f"tag:yaml.org,2002:{kind}", re.compile(f"({pattern})$")) for kind, pattern in _NOT_TEXT.items()]
    }


def parse_value(text: str) -> Any:
    """A number, true, false, null, or a [list] or {mapping} of values. Anything else is text.

    >>> parse_value("{1: yes, 2: no, 3: 010, aspect: 16:9, rates: [1e-3, -2, true, null]}")
    {1: 'yes', 2: 'no', 3: '010', 'aspect': '16:9', 'rates': [0.001, -2, True, None]}
    """
    try:
        return yaml.load(text, _Loader)
    except yaml.YAMLError:
        raise ValueError(f"The value {text} is not valid YAML. Close its brackets, or put text in 'quotes'.") from None
