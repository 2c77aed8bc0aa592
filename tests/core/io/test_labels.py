import numpy as np

from pcakit.io.labels import unified


def test_words_take_their_commoner_case_and_short_codes_stay_apart():
    labels, findings = unified(np.array(["Tumour", "tumour", "tumour", "Aa", "AA"]))
    assert labels.tolist() == ["tumour", "tumour", "tumour", "Aa", "AA"]
    assert [finding.severity for finding in findings] == ["info", "warning"]
