from agent.materials.kinds import kind_of
from agent.materials.tables.opening import tables_in
from tests.fakes.layouts import layout, outcome

SEEDS = (*range(120), 10_036, 10_782, 10_926)  # the last ones were misread once


def test_the_rows_of_any_layout_add_up_to_the_true_sum_or_a_doubt_is_raised(tmp_path):
    seeds = {"right": [], "doubt": [], "silently wrong": []}
    for seed in SEEDS:
        case = layout(seed)
        (path := tmp_path / case.name).write_bytes(case.content)
        seeds[outcome(case, tables_in(case.name, path, kind_of(case.name, path), "en").values())].append(seed)

    assert seeds["silently wrong"] == []
    assert len(seeds["doubt"]) <= len(SEEDS) / 20
