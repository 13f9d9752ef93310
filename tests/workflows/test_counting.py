"""Shares, random sheets, the surest rows and the paragraph of methods."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs

from mlssl_lib import __version__
from mlssl_lib.cli import main
from mlssl_lib.datasets import load_text_set
from mlssl_lib.shares import estimate_shares
from mlssl_lib.workflows import classify, predict

NAMES = ["fees", "staff", "app"]


def survey(seed=0, n=900):
    """A table with every row's tags. Fees are commoner in the north."""
    rng = np.random.default_rng(seed)
    region = rng.choice(["North", "South"], n)
    X = rng.normal(size=(n, 4)) + np.outer(region == "North", [1, 0, 0, 0])
    Y = X[:, :3] + 0.4 * rng.normal(size=(n, 3)) > [1, 0.5, 1.2]
    frame = pd.DataFrame(X.round(3), columns=[*"abcd"]).assign(region=region)
    return frame.assign(tags=[";".join(np.array(NAMES)[row]) or "-" for row in Y])


def labeled(frame, rows=slice(100)):
    return frame.assign(tags=frame.tags.iloc[rows]).fillna("")


def truth(frame):
    return frame.tags.str.get_dummies(";")[NAMES].mean()


def holds(lines, true):
    lines = lines.set_index("tag").loc[NAMES]
    return ((lines.low <= true) & (true <= lines.high)).all()


def filled(result, frame):
    return result.questions.assign(tags=frame.tags.to_numpy()[result.questions.row])


def test_from_a_workbook_to_shares_by_group(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    frame = survey()
    spelt = frame.region.where(frame.index % 9 > 0, frame.region.str.lower())
    labeled(frame).assign(region=spelt).to_excel("s.xlsx", index=False)
    line = "classify s.xlsx --labels tags --by REGION --shares o.csv --held-out h.xlsx --report r"
    assert not main(line.split()) and not main(line.split())  # its own files may be replaced
    said, found, north = capsys.readouterr().out, pd.read_csv("o.csv"), frame.region == "North"
    true = {"(all)": truth(frame), "North": truth(frame[north]), "South": truth(frame[~north])}
    true["North minus South"] = true["North"] - true["South"]
    assert set(found.group) == set(true) and set(found.interval_for) == {"this file"}
    assert all(holds(own, true[group]) for group, own in found.groupby("group"))
    assert "fees, North minus South: +" in said and "are for this file" in said
    page = (tmp_path / "r").read_text()
    assert f"{found.share[0]:.1%}" in page and re.search("<h2>Methods</h2>[^h]*We tagged", page)

    held = pd.read_excel("h.xlsx", engine="calamine")
    again = estimate_shares(held[["label_fees"]], held[["probability_fees"]])
    assert again.share[0] == pytest.approx(found.share[found.tag == "fees"].iloc[0], abs=0.003)
    assert held.labeled.eq("random").sum() == 100
    assert held.probability_fees[:100].between(0, 1, inclusive="neither").all()

    (tmp_path / "o.csv").write_text((tmp_path / "o.csv").read_text() + "my note\n")
    assert main(line.split()) == 2 and "would overwrite" in capsys.readouterr().err


def test_the_column_of_groups_is_never_a_feature():
    frame = labeled(survey())
    result, without = classify(frame, "tags", by="region"), frame.drop(columns="region")
    np.testing.assert_array_equal(result.scores, classify(without, "tags").scores)
    assert result.table.region.equals(frame.region)


@pytest.mark.parametrize("values", [["North", "South"], ["2025", "2026"], ["1", "other", ""]])
def test_an_output_from_before_the_groups_can_be_corrected(values, tmp_path):
    frame = labeled(survey(n=300)).assign(region=np.resize(values, 300))
    options = {"categories": "region"} if "other" in values else {}
    classify(frame, "tags", **options).write(tmp_path / "o.csv")
    output = pd.read_csv(tmp_path / "o.csv")
    output.loc[200, "tags"] = ";".join(NAMES)
    result = classify(frame, "tags", by="region", answers=output)
    assert result.table.source[200] == "answered" and result.table.region.equals(frame.region)


@pytest.mark.parametrize(
    ("by", "message"), [("tags", "holds labels"), ("a", "limit is 60"), ("regoin", "'region'")]
)
def test_a_bad_column_of_groups_is_named(by, message):
    with pytest.raises(ValueError, match=message):
        classify(labeled(survey()), "tags", by=by)


def test_a_rows_own_label_does_not_move_its_held_out_probability():
    frame = labeled(survey())
    other = frame.assign(tags=frame.tags.mask(frame.index == 7, ";".join(NAMES)))
    first, second = (classify(own, "tags").held_out.filter(like="probab") for own in (frame, other))
    assert first.loc[7].equals(second.loc[7]) and not first.equals(second)


def test_a_fully_labeled_file_has_exact_shares_but_not_its_population():
    frame = survey(n=150)
    file, behind = (classify(frame, "tags", population=p).shares for p in (False, True))
    assert file.low.equals(file.high) and holds(file, truth(frame))
    assert (behind.high - behind.low > 0.1).all() and set(behind.interval_for) == {"the population"}


def chosen(frame, how):
    if how == "sorted":
        return labeled(frame.sort_values("a").reset_index(drop=True))
    has = frame.tags.str.contains("app") if how == "searched" else frame.region == "North"
    rows = np.r_[np.flatnonzero(has)[:50], np.arange(850, 900)]
    return labeled(frame, np.unique(rows if how == "searched" else np.flatnonzero(has)[::4]))


@pytest.mark.parametrize("how", ["sorted", "searched", "one group"])
def test_rows_that_are_no_sample_get_no_interval_until_a_random_sheet_comes(how, tmp_path):
    frame = survey()
    given = chosen(frame, how)
    frame = frame.sort_values("a").reset_index(drop=True) if how == "sorted" else frame
    first = classify(given, "tags", by="region", at_random=True, batch=100)
    assert first.shares.low.isna().all() and first.accept.empty
    assert "no random sample" in str(first) and "--random" in str(first)
    first.write_shares(tmp_path / "s.xlsx")
    assert pd.read_excel(tmp_path / "s.xlsx", engine="calamine").low.isna().all()

    second = classify(given, "tags", by="region", answers=filled(first, frame).sort_values("b"))
    whole = second.shares[second.shares.group == "(all)"]
    assert holds(whole, truth(frame)) and set(whole.random_rows) == {100}
    assert "were no random sample; 100 were drawn at random" in second.methods


def test_so_many_of_each_class_are_no_sample():
    frame = survey().assign(tags=lambda own: np.where(own.b > 0.8, "high", "low"))
    frame["tags"] += np.select([frame.c > 0.5, frame.c < -0.5], [" x", " y"], " z")
    result = classify(labeled(frame, frame.groupby("tags").head(8).index), "tags")
    assert result.shares.low.isna().all() and "no random sample" in str(result)


def test_a_random_sheet_joins_the_sample_and_halves_the_width_and_a_chosen_one_does_not():
    frame = survey(1)
    first = classify(labeled(frame), "tags")
    more = int(re.search(r"About (\d+) more random rows", str(first))[1])
    after = {}
    for at_random in (True, False):
        sheet = filled(classify(labeled(frame), "tags", at_random=at_random, batch=more), frame)
        after[at_random] = classify(labeled(frame), "tags", answers=sheet).shares
    assert set(after[True].random_rows) == {100 + more} and set(after[False].random_rows) == {100}
    before, then = ((own.high - own.low).mean() for own in (first.shares, after[True]))
    assert 0.35 < then / before < 0.58


def test_a_machines_column_is_not_counted_as_the_truth():
    frame = survey()
    machine = frame.tags.mask(frame.index % 3 == 0, "fees")
    result = classify(labeled(frame).assign(machine=machine), "tags", coders="machine")
    assert holds(result.shares, truth(frame))
    assert result.table.confidence[result.table.source == "coders"].mean() < 0.97


def test_classes_that_the_sample_has_missed_lower_the_confidence():
    X, y = make_blobs(1000, 10, centers=80, random_state=0)
    frame = pd.DataFrame(X).add_prefix("x").assign(tags=[f"c{k}" for k in y])
    result = classify(labeled(frame), "tags")
    right = (result.table.tags == frame.tags)[100:]
    assert right.mean() < 0.8 and result.accept["at least"].max() <= right.sum()
    assert result.table.confidence[100:].mean() == pytest.approx(right.mean(), abs=0.1)
    assert int(re.search(r"nearer (\d+)%", result.verdict)[1]) / 100 < right.mean() + 0.1


def test_frequent_answers_do_not_bias_the_shares_and_blank_ones_are_left_out():
    desk = load_text_set("helpdesk").frame()
    stock = pd.DataFrame({"text": ["zzz qqq"] * 200 + [""] * 50, "tags": "urgent"})
    frame = pd.concat([desk, stock]).sample(frac=1, random_state=0).reset_index(drop=True)
    given = labeled(frame, np.flatnonzero(frame.text != "")[:80])
    line = classify(given, "tags", encoder="none").shares.set_index("tag").loc["urgent"]
    assert line.rows == 485
    assert line.low < frame.tags[frame.text != ""].str.contains("urgent").mean() < line.high


def test_the_confidence_is_calibrated_and_the_lower_bounds_hold():
    sure, right, bounds = [], [], []
    for seed in range(12):
        frame = survey(seed, 500).drop(columns="region")
        result = classify(labeled(frame), "tags")
        same = result.table.tags.str.split(";").map(set) == frame.tags.str.split(";").map(set)
        assert (result.table.confidence[:100] == 1).all()
        sure.append(result.table.confidence[100:])
        right.append(same[100:])
        for rows, limit, likely, least in result.accept.itertuples():
            assert rows == (sure[-1] >= limit).sum() and least <= likely
            bounds.append(right[-1][sure[-1] >= limit].sum() >= least)
        assert least > 0.55 * right[-1].sum()
    assert len(bounds) >= 55 and np.mean(bounds) >= 0.95
    both = pd.DataFrame({"sure": np.ravel(sure), "right": np.ravel(right)})
    fifths = both.groupby(pd.qcut(both.sure, 5), observed=True).mean()
    assert (fifths.sure - fifths.right).abs().mean() < 0.06


def test_a_saved_model_keeps_the_calibration_of_a_whole_row(tmp_path):
    result = classify(labeled(survey()), "tags")
    result.save(tmp_path / "m")
    new = predict(tmp_path / "m", survey())
    near = ~new.table.far & (new.table.row >= 100)
    assert (new.table.confidence - result.table.confidence)[near].abs().median() < 0.04
    assert new.shares.empty and new.accept.empty and new.held_out.empty


def test_a_tag_of_the_asked_rows_alone_is_not_yet_tested_and_has_no_interval():
    frame = survey()
    sheet = filled(classify(labeled(frame), "tags"), frame)
    sheet.loc[:5, "tags"] = "parking"
    result = classify(labeled(frame), "tags", answers=sheet)
    tag = result.per_tag.loc["parking"]
    assert (tag.examples, tag["recall rows"], tag.verdict) == (6, 0, "not yet tested")
    assert "Do not trust 'parking'" not in str(result)
    assert "no random row was labeled for them: 'parking'" in str(result)


def test_the_paragraph_of_methods_says_what_was_done():
    result = classify(labeled(survey()), "tags", seed=7, method="ranksvm", by="region")
    for part in (f"mlssl {__version__}", "seed 7", "100 came labeled", "rank-SVM", "Angelopoulos"):
        assert part in result.methods
    assert f"{result.estimate['micro-F1'].iloc[0]:.2f}, give or take" in result.methods
