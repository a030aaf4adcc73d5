"""The arguments that say where the labels are and what they mean."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from . import _tables, _targets
from ._arrays import Array
from ._native import Error, Table
from ._targets import Classes, Number, OneClass, Target


@dataclass
class Labelling:
    labels: Any
    """A label for each row, the name of their column, or None."""
    target: Target | None
    """None if the labels are to tell."""
    learns: bool
    read: dict[str, Any]

    @classmethod
    def of(
        cls,
        labels: Any,
        *,
        goal: str,
        target: Any,
        lower_is_better: bool,
        classes: Iterable[Any] | None,
        positive: Any,
        read: Mapping[str, Any] | None,
    ) -> Self:
        read = {key.replace("-", "_"): value for key, value in (read or {}).items()}
        if target is None or target is False:
            target = read.pop("target", None)
        lower_is_better = read.pop("lower_is_better", lower_is_better)
        if classes is None and "positive" not in read:
            classes = read.pop("classes", None)

        named: Target | None = None
        if target is not None:
            if classes is not None or positive is not None:
                raise Error("`target` is a number, which has no `classes` and no `positive`")
            if target is not True and labels is not None:
                raise Error("give either `labels` or `target`")
            labels = labels if target is True else target
            named = Number(lower_is_better)
        elif lower_is_better:
            raise Error("`lower_is_better` needs a `target`")
        elif positive is not None:
            named = OneClass(positive)
        elif classes is not None:
            if goal != "learn":
                raise Error('`classes` needs `goal="learn"`; to find one, name it as `positive`')
            named = Classes(classes)
        return cls(labels, named, goal == "learn", read)

    def of_array(self) -> tuple[Target, Array]:
        """The target, and the code of each of the labels that were given."""
        target = self.target or (_targets.to_learn(self.labels) if self.learns else Target())
        return target, target.codes(self.labels)

    def of_column(self, data: Any, vectors: Any, scaled: bool) -> tuple[Table, Target, Array]:
        """Reads the data with the column of labels that was named, or else a usual one."""
        read = dict(self.read)
        if isinstance(self.target, Number):
            if self.labels is None:
                raise Error("give `target` a number for each row, or the name of their column")
            read["target"] = self.labels
        elif self.labels is not None:
            read["label"] = self.labels
        if isinstance(self.target, Classes):
            read["classes"] = self.target.classes
        elif isinstance(self.target, OneClass):
            read["positive"] = self.target.positive
        table = _tables.table(
            data, vectors=vectors, read=read, scaled=scaled, finds_classes=self.learns
        )
        found = _targets.of_names(table.class_names) if table.class_names else Target()
        return table, self.target or found, _tables.own_labels(table)
