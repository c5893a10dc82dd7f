"""The `cell_types` of a draft config: every label found, and a first guess at their roles."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from tilscape.config.load import FILL_IN
from tilscape.io.values import MISSING, label_key

MOST_LISTED, MOST_ANALYSED = 60, 3

_TUMOR = re.compile(r"(?i)tumou?r|neopla|cancer|carcinoma|malignant|melanoma")
_EPITHELIUM = re.compile(r"(?i)\b(epi(thel\w*)?|(pan-?)?ck\d*|(cyto)?keratin|sox10)\b")
_IMMUNE = re.compile(
    r"(?i)\b(cd(3|4|8|14|19|20|45|56|68|163)[a-z]*|foxp3|t|b|nk|tils?|tregs?|cytot)\b|lymph[oa]c|"
    r"inflam|immune|macrophage|neutrophil|dendritic|cytotoxic"
)
# "non-tumor", and a marker that is absent: "CD8-", "CD8 negative".
_NEGATED = re.compile(r"(?i)\b(non?|not|normal|benign)[ -]?\w+|\w+(-(?![a-z])|[ :]+neg\w*)")


class Choice(NamedTuple):
    """A label, or the positive value of a column of flags."""

    label: str
    n: int
    column: str | None = None  # None for the column of labels

    @property
    def words(self) -> str:
        name = re.sub(r"(?i)^phenotype|\(.*\)|positive|classification", "", self.column or "")
        return _NEGATED.sub("", (name if self.column else self.label).replace("_", " ")).strip()


def quoted(text: object) -> str:
    """Text as YAML reads it back, on one line."""
    plain = re.fullmatch(r"\w([\w .+/-]*[\w+])?", str(text)) and text != "null"
    return str(text) if plain else json.dumps(str(text), ensure_ascii=False)


def as_list(labels: Iterable[str]) -> str:
    return f"[{', '.join(map(quoted, labels))}]"


def counts_comment(title: str, counts: Counter[str]) -> Iterator[str]:
    """Comment lines that list values, the commonest first."""
    yield f"# {title}"
    for label, n in sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:MOST_LISTED]:
        yield f"#   {n:>11,}  {quoted(label) if label else '(empty)'}"
    if len(counts) > MOST_LISTED:
        yield f"#   and {len(counts) - MOST_LISTED:,} rarer ones"


def flag_choices(flags: Mapping[str, Counter[str]]) -> Iterator[Choice]:
    """The value that means positive in each column of flags, where any cell has it."""
    for column, counts in flags.items():
        for label, n in counts.items():
            if label.endswith("+") or label_key(label) in ("1", "true"):
                yield Choice(label, n, column)


def _definition(choices: Sequence[Choice]) -> str:
    first = choices[0]
    labels = as_list(choice.label for choice in choices if choice.column == first.column)
    return f"{{{quoted(first.column)}: {labels}}}" if first.column else labels


def _name(choice: Choice) -> str:
    words = choice.words if choice.column else choice.label
    words = re.sub(r"-(?![A-Za-z])", " neg ", words)
    return "_".join(re.findall(r"[^\W_]+", words.lower()))


def _tumor_lines(
    tumor: Sequence[Choice], category: str | None, classes: Counter[str]
) -> Iterator[str]:
    region = [
        Choice(c, n, category) for c, n in classes.items() if _TUMOR.search(Choice(c, n).words)
    ]
    if tumor or region:
        yield f"  tumor: {_definition(tumor or region)}"
    else:
        yield "  # tumor: [LABEL]   # TIPC and INFORM need it"
    if tumor and region:
        yield f"  # tumor: {_definition(region)}   # or every cell of that tissue"
    yield "  stroma: rest   # every other typed cell but the immune type in hand"


def type_lines(
    choices: Sequence[Choice], category: str | None, classes: Counter[str]
) -> Iterator[str]:
    """`cell_types` and `immune`. `category` is the column of tissue classes, if there is one."""
    choices = sorted((c for c in choices if c.label not in MISSING), key=lambda c: (-c.n, c.label))
    tumor = [choice for choice in choices if _TUMOR.search(choice.words)]
    tumor = tumor or [choice for choice in choices if _EPITHELIUM.search(choice.words)]
    likely = (c for c in choices if c not in tumor and _IMMUNE.search(c.words))
    immune = {_name(choice): choice for choice in likely}
    yield "# CHECK: these roles are guessed from the names alone. A type is a list of labels, or"
    yield "# columns that must all match, as in {CD8: [CD8+], CD45RO: {min: 1.5}}."
    yield "cell_types:"
    if len(choices) > 1 or not immune or choices[0].column:
        yield from _tumor_lines(tumor, category, classes)
    for name, choice in immune.items():
        yield f"  {quoted(name)}: {_definition([choice])}"
    if not immune and choices and choices[0].column:
        yield f"  immune_cells: {{{FILL_IN}: {as_list([choices[0].label])}}}   # their column"
    elif not immune:
        yield f"  immune_cells: [{FILL_IN}]   # the labels of the immune cells to study"
    analysed = list(immune)[:MOST_ANALYSED] or ["immune_cells"]
    yield f"immune: {as_list(analysed)}   # each is analysed in turn"
