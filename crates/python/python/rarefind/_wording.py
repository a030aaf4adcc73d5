"""The engine's messages, with Python's arguments in place of the command's options."""

import re

_KEYWORDS = ("goal", "out", "data_dir", "budget", "strategy", "vectors", "scheduler")
_READING = (
    "label",
    "positive",
    "target",
    "classes",
    "sheet",
    "encoding",
    "separator",
    "dates",
    "decimal",
    "uint8",
    "title_column",
    "abstract_column",
)
_PHRASES = {
    "--goal learn": '`goal="learn"`',
    "--no-label": '`read={"no_label": True}`',
    "--overwrite": "`overwrite=True`",
    "`rarefind set --strategy`": "`configure(strategy=…)`",
    "with --plugin": "with `rarefind.load_plugin`",
    "`no-label`": "`no_label`",
    "lower-is-better": "lower_is_better",
    "expected usize": "expected a whole number of at least 0",
    "expected u64": "expected a whole number of at least 0",
    "expected u32": "expected a whole number of at least 0",
    "expected f64": "expected a number",
    " in `protocol.": " in `",
}
_OPTION = re.compile(r"`--([a-z0-9-]+)(?: ([^`]+))?`|(?<= )--([a-z0-9-]+)")


def reworded(message: str) -> str:
    for phrase, ours in _PHRASES.items():
        message = message.replace(phrase, ours)
    return _OPTION.sub(_argument, message)


def _argument(option: re.Match[str]) -> str:
    name = (option[1] or option[3]).replace("-", "_")
    value = f'"{option[2]}"' if option[2] else "…"
    if name == "kind":
        column, _, kind = (option[2] or "").strip('"').rpartition("=")
        kinds = f'{{"{column}": "{kind}"}}' if column else "…"
        return f'`read={{"kinds": {kinds}}}`'
    if name in _KEYWORDS:
        return f"`{name}={value}`"
    if name in _READING:
        return f'`read={{"{name}": {value}}}`'
    return option[0]
