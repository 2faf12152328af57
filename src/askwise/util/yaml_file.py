"""YAML as plain text values with line numbers: `no`, `01234` and `7:30` stay as typed."""

from pathlib import Path
from typing import Any

import yaml

from askwise.util.errors import AskwiseError
from askwise.util.files import decode, read_bytes
from askwise.util.validation import Keys, split_names

MAX_MEGABYTES = 2
MAX_DEPTH = 40
MAX_VALUES = 200_000  # after aliases are expanded


class YamlFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.lines: dict[Keys, int] = {(): 1}
        text = decode(read_bytes(path, MAX_MEGABYTES), path)
        try:
            documents = [each for each in yaml.compose_all(text, yaml.BaseLoader) if each.value]
        except yaml.MarkedYAMLError as error:
            # An unclosed bracket or quote is noticed late; the context is where it was opened.
            opened = error.context_mark if "block" not in (error.context or "block") else None
            mark = opened or error.problem_mark
            raise AskwiseError(
                f"{path}:{mark.line + 1 if mark else 1}: this is not valid YAML: {error.problem}. "
                "Indent with spaces, close every bracket, and put quotes around text that holds : or {."
            ) from None
        except yaml.reader.ReaderError as error:
            line = text.count("\n", 0, error.position) + 1
            raise AskwiseError(f"{path}:{line}: there is a control character. Save the file as UTF-8 text.") from None
        except RecursionError:
            raise AskwiseError(f"{path}: nesting is over the limit of {MAX_DEPTH} levels. Flatten it.") from None
        self.data: Any = self._plain(documents[0], ()) if documents else {}
        for document in documents[1:]:
            self.data = self._added(self.data, self._plain(document, ()), ())

    def _added(self, earlier: Any, later: Any, keys: Keys) -> Any:
        """What follows a line of `---` adds to the mappings and the lists before it. A list may be "a, b, c"."""
        if isinstance(earlier, dict) and isinstance(later, dict):
            for key, value in later.items():
                earlier[key] = self._added(earlier[key], value, (*keys, key)) if key in earlier else value
            return earlier
        if isinstance(later, list) and not isinstance(earlier, dict):
            return [*split_names(earlier), *later]
        if earlier != "":
            raise AskwiseError(f"{self.locate(keys)}: this is given again after a line of `---`. Remove one.")
        return later

    def locate(self, keys: Keys) -> str:
        """`file:line` of a value, or of the nearest thing around it."""
        return f"{self.path}:{self._line(keys)}"

    def alias(self, keys: Keys, source: Keys) -> None:
        self.lines.setdefault(keys, self._line(source))

    def _line(self, keys: Keys) -> int:
        while keys not in self.lines:
            keys = keys[:-1]
        return self.lines[keys]

    def _plain(self, node: yaml.Node, keys: Keys) -> Any:
        self.lines.setdefault(keys, node.start_mark.line + 1)
        if len(keys) > MAX_DEPTH or len(self.lines) > MAX_VALUES:
            raise AskwiseError(
                f"{self.locate(keys)}: this is over the limit of {MAX_DEPTH} levels or {MAX_VALUES:,} values. "
                "Move long lists to the table."
            )
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(item, (*keys, index)) for index, item in enumerate(node.value)]
        if not isinstance(node, yaml.MappingNode):
            return node.value
        mapping = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                raise AskwiseError(f"{self.path}:{line}: a key must be plain text. Put quotes around it.")
            if key.value in mapping:
                raise AskwiseError(f'{self.path}:{line}: "{key.value}" is given twice. Remove or rename one.')
            self.lines[*keys, key.value] = line
            mapping[key.value] = self._plain(value, (*keys, key.value))
        return mapping
