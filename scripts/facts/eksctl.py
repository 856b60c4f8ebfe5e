"""Rebuild eksctl.json from eksctl's JSON schema and the Go structs behind it."""

import argparse
import json
import re
from collections.abc import Iterator
from typing import Any

from table import write_table
from upstream import Checkout, checkout

API = "pkg/apis/eksctl.io/v1alpha5"
# The schema says array, but its UnmarshalJSON also takes a map.
FREE_FORM = {"taintsWrapper"}


def go_structs(eksctl: Checkout) -> dict[str, str]:
    """The body of each struct, whether declared alone or in a `type ( ... )` group."""
    pattern = re.compile(r"^(?:type |(\t))(\w+) struct \{\n(.*?)^(?(1)\t)\}", re.M | re.S)
    return {
        name: body
        for file in sorted((eksctl.path / API).glob("*.go"))
        if not file.name.endswith("_test.go")
        for _, name, body in pattern.findall(file.read_text(encoding="utf-8"))
    }


def json_keys(name: str, structs: dict[str, str]) -> Iterator[str]:
    for line in structs[name].splitlines():
        field = line.partition("//")[0].strip()
        tag = re.search(r'json:"([^",]+)', field)
        words = field.partition("`")[0].split()
        if tag:
            if tag[1] != "-":
                yield tag[1]
        elif len(words) == 1:  # embedded
            yield from json_keys(words[0].lstrip("*"), structs)
        elif words and words[0][0].isupper():
            yield words[0]


def key_tree(schema: dict[str, Any], definitions: dict[str, Any], structs: dict[str, str]) -> Any:
    name = schema.get("$ref", "").rpartition("/")[2]
    if name in FREE_FORM:
        return None
    schema = definitions[name] if name else schema
    if "items" in schema:
        return [key_tree(schema["items"], definitions, structs)]
    if not schema.get("properties"):
        return None
    tree = {key: key_tree(item, definitions, structs) for key, item in schema["properties"].items()}
    # eksctl decodes into the structs, so they decide what is accepted.
    for key in set(json_keys(name, structs)) - set(tree):
        print(f"{name}.{key} is missing from the schema; added")
        tree[key] = None
    return dict(sorted(tree.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("eksctl", type=checkout, help="eksctl-io/eksctl")
    eksctl = parser.parse_args().eksctl
    definitions = json.loads(eksctl.read(f"{API}/assets/schema.json"))["definitions"]
    structs = go_structs(eksctl)
    write_table(
        "eksctl",
        f"eksctl-io/eksctl {eksctl.revision}: {API}",
        eksctl.date,
        {
            name: key_tree({"$ref": name}, definitions, structs)
            for name in ("ManagedNodeGroup", "NodeGroup")
        },
    )


if __name__ == "__main__":
    main()
