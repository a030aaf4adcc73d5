import numpy as np
import pandas as pd
import pytest

import rarefind

X = np.random.default_rng(0).random((200, 3))


def test_a_project_learns_classes_by_name(tmp_path):
    names = np.array(["ash", "elm", "oak"])[X.argmax(axis=1)]
    frame = pd.DataFrame(X, columns=list("abc")).assign(tree=[*names[:12], *[None] * 188])
    project = rarefind.Project.create(tmp_path / "p", frame, "tree", goal="learn")
    for _ in range(4):
        batch = project.next(10)
        assert set(batch["predicted"].dropna()) <= set(names)
        project.label(batch.index, names[batch.index])
    table = project.to_frame()
    assert (table["label"] == names).sum() == 52
    assert (table["predicted"] == names).mean() > 0.8
    assert project.status()["quality"]["checks"] == 8
    with pytest.raises(rarefind.Error, match="none of the classes"):
        project.label(0, "fir")
    project.add_classes("fir")
    project.label([0, 1], ["fir", None])
    assert project.to_frame()["decision"][:2].tolist() == ["fir", "skip"]


def test_a_project_of_an_array_takes_numbers(tmp_path):
    energy = X @ [1.0, -2.0, 0.5]
    project = rarefind.Project.create(tmp_path / "p", X, target="energy", lower_is_better=True)
    for _ in range(5):
        rows = project.next(5).index
        project.label(rows, energy[rows])
    table = project.to_frame().dropna(subset="label")
    np.testing.assert_allclose(table["label"], energy[table.index], rtol=1e-12)
    assert project.status()["best"][0]["value"] <= np.sort(energy)[2]
