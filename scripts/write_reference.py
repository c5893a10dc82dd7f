"""Write the schemas, and the pages on the config and the features, from the code."""

from collections.abc import Iterator
from pathlib import Path

import yaml

from tilscape.config.root import Config
from tilscape.config.sheet import SheetRow
from tilscape.features.apply import dictionary
from tilscape.features.registry import METHODS

ROOT = Path(__file__).parents[1]
NOTE = "Written by `make reference`. Edit the code, not this file."
BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
WORDS = {"string": "text", "boolean": "true or false", "integer": "whole number"}

CONFIG_INTRO = """\
The config is a YAML file. [`config/config.yaml`](../config/config.yaml) is a commented example,
and `tilscape init` drafts one from your files.

- Relative paths, in the config and in the sheet, start at the config's folder.
- Labels and ids are text whatever they look like: `010` and `NO` need no quotes.
- An unknown key is refused. A key with no value takes its default.
- `NAME` below stands for a name of your own.
"""


def table(header: list[str], rows: Iterator[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join("| " + " | ".join(c.replace("|", "\\|") for c in row) + " |\n" for row in lines)


def resolved(node: dict, definitions: dict) -> dict:
    return definitions[node["$ref"].split("/")[-1]] if "$ref" in node else node


def forms(node: dict, definitions: dict) -> list[dict]:
    """Each form that a value may take."""
    node = resolved(node, definitions)
    if choices := node.get("anyOf") or node.get("oneOf"):
        return [form for choice in choices for form in forms(choice, definitions)]
    return [] if node.get("type") == "null" else [node]


def describe(node: dict, definitions: dict) -> str:
    def one(form: dict) -> str:
        if "enum" in form or "const" in form:
            return " or ".join(f"`{value}`" for value in form.get("enum") or [form["const"]])
        if form.get("type") == "array":
            item = form.get("items") or form["prefixItems"][0]
            return f"list of ({describe(item, definitions)})".replace("(text)", "text")
        kind = "path" if form.get("format") == "path" else form.get("type", "any")
        bounds = [f"{sign} {form[key]:,.12g}" for key, sign in BOUNDS.items() if key in form]
        return f"{WORDS.get(kind, kind).replace('object', 'mapping')} {', '.join(bounds)}".strip()

    return " or ".join(dict.fromkeys(map(one, forms(node, definitions))))


def key_rows(node: dict, definitions: dict, path: str) -> Iterator[list[str]]:
    """A row for each key below this one."""
    for form in forms(node, definitions):
        for key, child in form.get("properties", {}).items():
            yield key_row(f"{path}.{key}".lstrip("."), child, definitions, form.get("required", ()))
            yield from key_rows(child, definitions, f"{path}.{key}")
        if isinstance(form.get("additionalProperties"), dict):
            yield from key_rows(form["additionalProperties"], definitions, f"{path}.NAME")
        if "items" in form:
            yield from key_rows(form["items"], definitions, f"{path}[]")


def key_row(path: str, node: dict, definitions: dict, required: list[str]) -> list[str]:
    default = node.get("default")
    if path.split(".")[-1] in required:
        shown = "required"
    elif default in (None, []) or isinstance(default, dict):
        shown = ""
    else:
        shown = f"`{yaml.safe_dump([default], default_flow_style=True, width=999).strip()[1:-1]}`"
    return [f"`{path}`", describe(node, definitions), shown, node["description"]]


def config_page(config: dict, sheet: dict) -> str:
    header, definitions = ["Key", "Value", "Default", "Meaning"], config["$defs"]
    plain, sections = [], []
    for key, node in config["properties"].items():
        if rows := list(key_rows(node, definitions, key)):
            sections.append(f"## {key}\n\n{node['description']}\n\n{table(header, iter(rows))}")
        else:
            plain.append(key_row(key, node, definitions, []))
    columns = table(["Column", *header[1:]], key_rows(sheet, {}, ""))
    parts = [
        CONFIG_INTRO,
        f"## The sheet\n\n{columns}",
        f"## Top level\n\n{table(header, iter(plain))}",
    ]
    return "\n".join([f"<!-- {NOTE} -->\n# Config and sheet\n", *parts, *sections])


def features_page() -> str:
    parts = [
        f"<!-- {NOTE} -->\n# Features\n\nEvery feature, with the default settings. "
        "A run writes its own list to `tables/feature_dictionary`.\n"
        "One with a variant is one setting of a scan.\n"
    ]
    for method in METHODS.values():
        features = dictionary(method, Config()).itertuples()
        rows = ([f"`{f.feature}`", f.unit, f.meaning, f.variant] for f in features)
        link = f"Method `{method.name}`: [definitions](methods/{method.name}.md)."
        parts.append(f"## {method.title}\n\n{link}\n")
        parts.append(table(["Feature", "Unit", "Meaning", "Variant"], rows))
    return "\n".join(parts)


def reference_files() -> dict[str, str]:
    config, sheet = Config.model_json_schema(), SheetRow.model_json_schema()
    schemas = {
        f"workflow/schemas/{name}.schema.yaml": f"# {NOTE}\n"
        + yaml.safe_dump(schema, sort_keys=False, allow_unicode=True, width=100)
        for name, schema in (("config", config), ("sheet", sheet))
    }
    return schemas | {
        "docs/config.md": config_page(config, sheet),
        "docs/features.md": features_page(),
    }


if __name__ == "__main__":
    for name, text in reference_files().items():
        (ROOT / name).write_text(text, encoding="utf-8")
