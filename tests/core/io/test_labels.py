import numpy as np

from pcakit.io.labels import unified


def test_words_take_their_commoner_case_and_short_codes_stay_apart():
    labels, findings = unified(np.array(["Tumour", "tumour", "tumour", "Aa", "AA"]))
    assert labels.tolist() == ["tumour", "tumour", "tumour", "Aa", "AA"]
    assert [finding.severity for finding in findings] == ["info", "warning"]


def test_accents_widths_and_full_stops_make_no_new_class():
    typed = ["bénin", "bénin", "be\u0301nin", "bénin.", "\uff42énin", "A", "A", "\uff21"]
    assert unified(np.array(typed))[0].tolist() == ["bénin"] * 5 + ["A"] * 3
