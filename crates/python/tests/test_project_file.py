import shutil

import pytest

import rarefind


def test_a_backup_over_an_open_project_is_read_afresh_and_told(tmp_path, texts):
    path, backup = tmp_path / "review.rarefind", tmp_path / "backup"
    project = rarefind.Project.create(path, texts[:50], group_duplicates=False)
    project.label([0, 1], [True, False])
    shutil.copyfile(path, backup)
    project.label(project.next(5).index, [False] * 5)
    row = project.next(1).index

    shutil.copyfile(backup, path)
    with pytest.raises(rarefind.Error, match="backup"):
        project.label(row, [True])
    project.label(row, [True])
    assert project.status()["positives"] == 2 and project.status()["negatives"] == 1
