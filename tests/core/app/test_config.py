import pytest

from pcakit.app.config import parse_runs
from pcakit.app.contract import installed_apps
from pcakit.errors import InputError


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"face": {}}, "Did you mean 'faces'"),
        ({"faces": {"input": "photos"}}, "faces.input must be a run"),
        ({"faces": {"../up": {}}}, "cannot name a run"),
        ({"faces": {8: {}}}, "in quotes"),
        ({"faces": {"a": {"input": None}}}, "input is empty"),
        ({"faces": {"a": {"components": 0}}}, "faces.a.components is 0"),
    ],
)
def test_a_bad_config_is_refused_with_the_place(config, message):
    with pytest.raises(InputError, match=message):
        parse_runs(installed_apps(), config)


def test_a_key_may_be_spelt_as_its_flag():
    runs = parse_runs(installed_apps(), {"faces": {"a": {"false-accept": 0.1}}})
    assert runs["faces"]["a"].false_accept == 0.1
