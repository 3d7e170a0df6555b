import pytest

from annotator.domain.reading import Identity
from annotator.domain.worklist import TO_REVIEW, Order, Query, State
from annotator.store import claims, review, views, worklist
from tests.filling import BREAST, add_reports, codes, suggestion_for

LUNG = (
    "DIAGNOSIS:\nRight upper lobe, wedge:\nSquamous cell carcinoma, pT1c/pN0, 100% necrosis-free."
)


def test_every_order_pages_and_steps_through_the_same_sequence(workspace):
    add_reports(workspace, 9)
    for order in Order:
        for descending in (False, True):
            query = Query(order=order, descending=descending)
            listed = [
                r.report_id for at in (0, 5) for r in workspace.run(worklist.rows, query, at, 5)
            ]
            stepped = [None]
            for _ in listed:
                stepped.append(workspace.run(worklist.next_report, query, stepped[-1], False))
            assert stepped[1:] == listed and len(set(listed)) == 9
            assert workspace.run(worklist.position, query, listed[6]) == 6
            assert workspace.run(worklist.previous_report, query, listed[6]) == listed[5]


def test_learn_most_favours_doubts_about_a_common_organ(workspace, add_report):
    def added(site, doubt):
        return add_report(BREAST, suggestion_for(BREAST, site, learning_value=doubt))

    for _ in range(15):
        added("C50.4", 0)
    doubted = [added("C50.4", 0.9) for _ in range(8)]
    for organ in range(60, 68):
        added(f"C{organ}.9", 0.9)
    order = workspace.run(worklist.ids, Query(order=Order.LEARN_MOST))
    assert len(set(order[:8]) & set(doubted)) >= 6
    workspace.run(review.confirm_codes, order[0], codes("C50.9"))
    assert workspace.run(worklist.ids, Query(order=Order.LEARN_MOST)) == order


def test_filters_follow_the_decision(workspace, add_report):
    breast = add_report(identity=Identity(date="2024-02-01"))
    lung = add_report(LUNG, suggestion_for(LUNG, "C34.1", "8070/3", confidence=0.6))
    workspace.run(review.confirm_codes, breast, codes("C50.9"))
    expected = {
        Query(site="C50"): [breast],
        Query(site="C50.4"): [],
        Query(histology="8070"): [lung],
        Query(coder="first"): [breast],
        Query(max_confidence=0.7): [lung],
        Query(min_confidence=0.7): [breast],
        Query(date_to="2024-12-31"): [breast],
        Query(date_from="2024-03-01"): [],
        Query(reportable=False): [],
        Query(report_ids=(lung,)): [lung],
        Query(report_ids=()): [],
        Query(batch_id=workspace.run(worklist.choices).batches[0].id): [lung],
        TO_REVIEW: [lung],
    }
    assert {query: workspace.run(worklist.ids, query) for query in expected} == expected
    assert workspace.run(worklist.counts, Query(site="C34"))[State.TO_REVIEW] == 1


def test_search_takes_words_codes_and_names_as_people_type_them(workspace, add_report):
    add_report()
    identity = Identity("Müller, Test", accession="S24-0118")
    lung = add_report(LUNG, suggestion_for(LUNG, "C34.1", "8070/3"), "scan_7.pdf", identity)
    found = ["SQUAM", "wedge squamous", '"upper lobe"', "8070/3", "c34.1", "s24-01", "MÜLLER"]
    for text in [
        *found,
        "pT1c/pN0",
        "pN0",
        "100%",
        "scan_7",
        "necrosis-free",
        "müller wedge",
        "c34.1 lobe",
        'wedge" *',
    ]:
        assert workspace.run(worklist.ids, Query(text=text)) == [lung], text
    for text in ['"lobe upper"', "wedge lumpectomy", "%", "NEAR(", "' OR 1=1 --", "\0", "a:b & !"]:
        assert workspace.run(worklist.ids, Query(text=text)) == [], text


def test_a_search_finds_matches_near_and_far(workspace, add_report, monkeypatch):
    monkeypatch.setattr(worklist, "_CLOSE_BY", 2)
    ids = [add_report(text) for text in (LUNG, LUNG, BREAST, BREAST, LUNG)]
    query = Query(TO_REVIEW.states, text="wedge")
    pages = [workspace.run(worklist.ids, query, offset, 2) for offset in (0, 1, 2)]
    assert pages == [ids[:2], [ids[1], ids[4]], ids[4:]]
    stepped = [workspace.run(worklist.next_report, query, after, False) for after in ids]
    assert stepped == [ids[1], ids[4], ids[4], ids[4], ids[0]]


def test_next_goes_round_and_ends(workspace):
    first, second, third = add_reports(workspace, 3)
    workspace.run(review.confirm_codes, second, codes())
    assert workspace.run(worklist.next_report, after=second) == third
    assert workspace.run(worklist.next_report, after=third) == first
    workspace.run(review.confirm_codes, third, codes())
    assert workspace.run(worklist.next_report, after=first) is None


def test_two_coders_never_get_one_report(workspace, second):
    ids = add_reports(workspace, 2)
    assert [coder.run(worklist.next_report) for coder in (workspace, second)] == ids
    assert second.run(claims.claim, ids[0]) == "first"
    assert second.run(views.report, ids[0]).claimed_by == "first"
    workspace.run(claims.release)
    assert second.run(worklist.next_report) == ids[0]


@pytest.mark.parametrize("renewed", [False, True])
def test_a_claim_lapses_unless_renewed(workspace, second, add_report, monkeypatch, renewed):
    report_id = add_report()
    with monkeypatch.context() as patch:
        patch.setattr(claims, "CLAIM_SECONDS", -5)
        workspace.run(worklist.next_report)
    if renewed:
        workspace.run(claims.renew)
    assert second.run(worklist.next_report) == (None if renewed else report_id)


def test_an_assigned_batch_goes_only_to_its_coder(workspace, second):
    ids = add_reports(workspace, 2)
    batch = Query(batch_id=workspace.run(worklist.choices).batches[0].id)
    assert workspace.run(claims.assign, batch, "second") == 2
    assert workspace.run(worklist.next_report) is None
    assert second.run(worklist.next_report) == ids[0]


@pytest.mark.parametrize("open_as", ["sqlite"], indirect=True)
def test_the_date_order_needs_no_sorting(workspace):
    def plan_of_rows(tx):
        statements, driver = [], tx.connection.connection.driver_connection
        driver.set_trace_callback(statements.append)
        worklist.ids(tx, Query(order=Order.DATE), 50, 200)
        driver.set_trace_callback(None)
        return repr(driver.execute(f"EXPLAIN QUERY PLAN {statements[0]}").fetchall())

    plan = workspace.run(plan_of_rows)
    assert "COVERING INDEX" in plan and "TEMP B-TREE" not in plan
