"""Puts a hook in the place of each Python object in a strategy's table."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from . import _hooks
from ._fingerprint import fingerprint
from ._hooks import Estimator, Function, Hook, Query
from ._native import Error

_WIRING = ("name", "models")
"""The keys of an arm that are not its scorer's."""


def python_object(part: Any) -> Any:
    """The object that a part of a strategy is, or has under `use`, if any."""
    used = part.get("use") if isinstance(part, Mapping) else part
    return None if isinstance(used, str) else used


def name_of(part: Any) -> str:
    used = part.get("use", "custom") if isinstance(part, Mapping) else part
    return used if isinstance(used, str) else str(getattr(used, "__name__", type(used).__name__))


def is_query_strategy(part: Any) -> bool:
    return hasattr(part, "query") and not isinstance(part, type)


def _own_keys(part: Any) -> dict[str, Any]:
    keys = part if isinstance(part, Mapping) else {}
    return {key: value for key, value in keys.items() if key != "use"}


def default_learner(table: Mapping[str, Any]) -> Any:
    """The model that a table's strategy of scikit-activeml asks with, which is then measured."""
    for scorer in [table.get("scorer"), *_listed(table.get("arms"))]:
        if not is_query_strategy(strategy := python_object(scorer)):
            continue
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
        from sklearn.linear_model import LogisticRegression

        arguments = _own_keys(scorer)
        if given := [one for one in arguments.values() if hasattr(one, "fit")]:
            return given[0]
        for name in Query.missing_models(strategy, arguments):
            usual = {"reg": RandomForestRegressor, "ensemble": RandomForestClassifier}
            return usual.get(name, LogisticRegression)()
    return None


def _listed(arms: Any) -> list[Any]:
    return list(arms) if isinstance(arms, list | tuple) else []


@dataclass
class OwnParts:
    is_lasting: bool = False
    """Whether the same object must get the same key in another process, as for a result folder."""
    hooks: list[Hook] = field(default_factory=list)

    def strategy(self, table: Mapping[str, Any], shared_learner: Any = None) -> dict[str, Any]:
        plain = dict(table)
        learner = table.get("learner") if shared_learner is None else shared_learner
        if "learner" in table:
            plain["learner"] = self.learner(table["learner"])
        if isinstance(models := table.get("models"), Mapping):
            plain["models"] = {name: self.learner(one) for name, one in models.items()}
        if "scorer" in table:
            plain["scorer"] = self._scorer(table["scorer"], learner)
        if arms := _listed(table.get("arms")):
            plain["arms"] = [self._scorer(arm, learner) for arm in arms]
        return plain

    def shared_learner(self, part: Any) -> Any:
        """The learner of every strategy in a comparison."""
        if python_object(part) is None:
            return part
        return {"features": {"scale": "none"}} | self.learner(part)

    def learner(self, part: Any) -> Any:
        if (estimator := python_object(part)) is None:
            return part
        if not hasattr(estimator, "fit") or isinstance(estimator, type):
            raise TypeError(
                f"a learner is a name, a dictionary, a classifier or a regressor, not {estimator!r}"
            )
        from sklearn.base import clone

        hooked = self._hook(Estimator, clone(estimator, safe=False))
        last_step = getattr(estimator, "steps", [("", estimator)])[-1][1]
        return _own_keys(part) | hooked | {"object": name_of(last_step)}

    def _scorer(self, part: Any, learner: Any) -> Any:
        if (scorer := python_object(part)) is None:
            return part
        keys = _own_keys(part)
        if is_query_strategy(scorer):
            arguments = {key: keys.pop(key) for key in list(keys) if key not in _WIRING}
            missing = Query.missing_models(scorer, arguments)
            if missing and python_object(learner) is None:
                raise Error(
                    f"{name_of(scorer)} needs a model from Python: give a scikit-learn `learner`, "
                    f'or a scorer such as {{"use": strategy, "{missing[0]}": model}}'
                )
            hooked = self._hook(Query, (scorer, arguments, python_object(learner)))
        elif callable(scorer) and not isinstance(scorer, type):
            hooked = self._hook(Function, scorer)
        else:
            raise TypeError(
                "a scorer is a name, a dictionary, a function or a strategy of scikit-activeml, "
                f"not {scorer!r}"
            )
        return {"name": name_of(scorer)} | keys | hooked

    def _hook(self, kind: type[Hook], target: Any) -> dict[str, Any]:
        if self.is_lasting:
            hook = _hooks.revive(kind.kind, fingerprint(target), target)
            hook.target = target
        else:
            hook = kind(target)
        self.hooks.append(hook)
        return {"use": kind.component, "hook": hook.key}
