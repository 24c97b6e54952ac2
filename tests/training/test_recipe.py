import json
import subprocess
import sys

import pytest
from leafcube.core.codec import decode, encode
from leafcube.core.errors import LeafcubeError
from leafcube.core.training.recipe import Recipe, load_recipe, recipe_names, recipe_text

SEARCH = '[[search]]\nfeatures = "bands"\nlearners = "plsr"\n'


@pytest.mark.parametrize("name", ["auto", "sorghum", "wheat", "tea", "dust", "water-demand"])
def test_a_recipe_survives_a_model_file_and_a_copy(name, tmp_path):
    recipe = load_recipe(name)
    assert name in recipe_names() and recipe.name == name and recipe.summary
    assert decode(Recipe, json.loads(json.dumps(encode(recipe)))) == recipe
    copy = tmp_path / f"{name}.toml"
    copy.write_text(recipe_text(name), encoding="utf-8-sig", newline="\r\n")
    assert load_recipe(copy) == recipe


def test_the_sorghum_study_has_the_papers_2112_models():
    assert sum(map(len, load_recipe("sorghum").search)) == 2112


def test_options_narrow_the_default_to_one_plain_forest():
    fixed = ["n_estimators=120", "min_samples_leaf = 5", "max_features=0.33"]
    (search,) = load_recipe("auto", "RF", "bands", fixed).search
    assert len(search) == 1
    assert search.parameters == {
        "rf": {"n_estimators": (120,), "min_samples_leaf": (5,), "max_features": (0.33,)}
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", '"search" is missing'),
        ("search = []", "number of candidates"),
        ("[[search]\n", "not valid TOML"),
        ("avarage = 2\n" + SEARCH, 'Did you mean "average"'),
        (SEARCH + "[validation]\nfolds = 1", r"under \[validation\], folds must be from 2"),
        (SEARCH + '[validation]\nfolds = "5"', "folds must be a whole number"),
        (SEARCH + "[validation]\ntest_share = 30", "test_share must be from 0.05"),
        (SEARCH + '[tuning]\nmethod = "random"', "Choose from grid, bayes"),
        ("tuning = 3\n" + SEARCH, "tuning must be a table"),
        (SEARCH + "keep = 1.5", "keep cannot be 1.5"),
        (SEARCH + 'selectors = ["lasso"]', 'selectors cannot be "lasso"'),
        (SEARCH.replace("plsr", "xgboost"), "no learner 'xgboost'"),
        (SEARCH + "parameters.plsr.depth = 3", "plsr has no parameter"),
        (SEARCH + "parameters.plsr.n_components = []", "settings to try"),
        (SEARCH + "parameters.rf.max_depth = 3", "not among the learners"),
        (SEARCH.replace('"bands"', "[]"), "features is empty"),
    ],
)
def test_a_mistake_in_a_file_gets_a_message(text, message, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(text)
    with pytest.raises(LeafcubeError, match=message) as caught:
        load_recipe(path)
    assert "mine" in str(caught.value) and caught.value.field == "recipe"


@pytest.mark.parametrize(
    ("arguments", "field", "message"),
    [
        ({"name_or_path": "maize"}, "recipe", "Choose from auto"),
        ({"name_or_path": "absent.toml"}, "recipe", "absent.toml"),
        ({"learner": "boost"}, "learner", "Choose from plsr"),
        ({"fixed": ["n_components"]}, "set", "NAME=VALUE"),
        ({"fixed": ["n_estimators=5"]}, "set", "--learner"),
        ({"learner": "plsr", "fixed": ["n_components=many"]}, "set", "whole number"),
        ({"seed": -1}, "seed", "from 0"),
    ],
)
def test_a_mistaken_option_is_blamed(arguments, field, message):
    with pytest.raises(LeafcubeError, match=message) as caught:
        load_recipe(**{"name_or_path": "auto"} | arguments)
    assert caught.value.field == field


def test_recipes_and_pipelines_import_nothing_heavy():
    code = (
        "import sys, leafcube.core.training.pipeline, leafcube.core.training.recipe as recipe;"
        "[recipe.load_recipe(name) for name in recipe.recipe_names()];"
        "print(*{'sklearn', 'scipy', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
