"""The classifiers of Tan and Kumar, their training and their files."""

import io
import json
import pickle
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import skops.io
from scipy import ndimage
from scipy.optimize import approx_fprime
from sklearn.ensemble import (
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, PolynomialFeatures
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_info, threadpool_limits

from iristeach import InputError, method, segment, train
from iristeach.classifiers import Model, foreign
from iristeach.classifiers.network import FletcherReevesNetwork, fletcher_reeves, loss_and_gradient
from iristeach.classifiers.recipe import Truth, at_random
from iristeach.classifiers.scoring import Foreign
from iristeach.classifiers.training import scorer
from iristeach.core.flow import Flow
from iristeach.core.images import encode_png, read_image
from iristeach.core.metrics import score
from iristeach.data import Label, synthetic
from iristeach.tan2011 import iris, sclera
from iristeach.tools.cli import main
from iristeach.zernike.training import sure_iris

X = np.random.default_rng(0).normal(size=(300, 4))
Y = (X[:, 0] * X[:, 1] > 0).astype(int)
STORED = Path(__file__).parents[1] / "stored"
ROWS, COLUMNS, CHANNELS = np.indices((300, 400, 3))
WAVES = 128 + 100 * np.sin(COLUMNS / 37 + CHANNELS) * np.cos(ROWS / (23 + 9 * CHANNELS))
WAVES = WAVES.astype(np.uint8)
QUICK = {"sclera_pixels": 1000, "iris_pixels": 1000}


@pytest.fixture(scope="module")
def eyes():
    studio = {"x": 0, "y": 0, "gaze_x": 0, "glasses": False, "opening": 0.8}
    return [synthetic.random_eye(seed, **studio) for seed in range(12)]


def shipped(name):
    return method(name).load_model(None)


def overlap(model, eye):
    return score(segment(eye.image, "zernike", model=model).disc, eye.disc).iou


def test_the_gradient_agrees_with_finite_differences():
    weights = np.random.default_rng(1).normal(size=6 * 5 + 1)
    numeric = approx_fprime(weights, lambda w: loss_and_gradient(w, X, Y, 0.01)[0])
    np.testing.assert_allclose(loss_and_gradient(weights, X, Y, 0.01)[1], numeric, atol=1e-6)


def test_conjugate_gradients_cross_a_narrow_valley_in_few_steps():
    curvature = np.array([1.0, 30.0, 1000.0])
    steps = list(fletcher_reeves(lambda w: (curvature @ w**2 / 2, curvature * w), np.ones(3)))
    values = [value for _, value in steps]
    assert values == sorted(values, reverse=True)
    assert min(values[:40]) < 1e-10


def test_the_network_learns_what_no_plane_separates():
    assert FletcherReevesNetwork(8, max_iter=100).fit(X, Y).score(X, Y) > 0.97


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_the_network_is_a_scikit_learn_estimator():
    assert check_estimator(FletcherReevesNetwork(4, max_iter=20))


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_svm_prediction_agrees_with_scikit_learn(kernel):
    svm = SVC(kernel=kernel).fit(X[:150], Y[:150])
    ours = scorer(svm).decision(X.astype(np.float32))
    np.testing.assert_allclose(ours, svm.decision_function(X), atol=1e-4)


def test_the_rbf_kernel_runs_on_one_thread_and_makes_no_slow_tiny_numbers(monkeypatch):
    svm, seen = scorer(SVC().fit(X, Y)), []

    def exp(exponents, out):
        pools = [pool for pool in threadpool_info() if "numpy" in pool["filepath"]]
        seen.append(all(pool["num_threads"] == 1 for pool in pools))
        seen.append(np.exp(exponents, out=out).min() > np.finfo(np.float32).tiny)
        return out

    monkeypatch.setattr("cv2.exp", exp)
    with threadpool_limits(2):
        assert svm.decision(np.full((3, 4), 50, np.float32)) == pytest.approx(svm.bias[0])
    assert seen == [True, True]


def test_pupil_and_reflections_are_not_taught_as_iris(eyes):
    eye = synthetic.render(synthetic.Controls(dilation=0.3))
    rough = replace(eye, exact=False, labels=eye.disc * np.uint8(Label.IRIS))
    unwanted = np.isin(eye.labels, (Label.PUPIL, Label.REFLECTION))
    assert (sure_iris(rough) & unwanted).sum() < 0.02 * unwanted.sum()
    assert sure_iris(rough).sum() > 0.7 * eye.iris.sum()


def test_the_forward_pass_agrees_with_a_plain_loop():
    W, b, w, c = network = FletcherReevesNetwork(5, max_iter=10).fit(X, Y).network_
    for row in X[:10]:
        hidden = [np.tanh(sum(row[i] * W[i, j] for i in range(4)) + b[j]) for j in range(5)]
        output = sum(h * weight for h, weight in zip(hidden, w, strict=True)) + c[0]
        assert network(row[None])[0] == pytest.approx(1 / (1 + np.exp(-output)))


def test_the_svms_pixels_are_a_balanced_subset_of_the_networks():
    numbers = np.arange(3000.0).reshape(3, 20, 50, 1)
    truths = [Truth(each[..., 0] % 5 == 0, each[..., 0] % 5 > 0) for each in numbers]
    few, many = (at_random(numbers, truths, n, np.random.default_rng(0)) for n in (50, 400))
    assert not (many[0] % 5).any() and (many[1] % 5).all()
    for some, more in zip(few, many, strict=True):
        assert (len(np.unique(some)), len(np.unique(more))) == (50, 400)
        assert np.isin(some, more).all()


@pytest.mark.parametrize("name", ["tan2011", "tan2011-svm", "zernike", "zernike-svm"])
def test_a_trained_model_segments_and_survives_its_file(name, eyes, tmp_path):
    model, path = train(eyes, name, **QUICK), tmp_path / "modèle"
    model.save(path)
    flows = [Flow(method(name).replace(model=each), eyes[0].image) for each in (model, path)]
    assert flows[0].region[eyes[0].iris].mean() > 0.7
    assert flows[0].region[~eyes[0].disc].mean() < 0.2
    assert np.array_equal(flows[0].eye.mask, flows[1].eye.mask)


def test_a_method_is_trained_on_its_own_features(eyes):
    fewer = method("zernike").replace(iris_features=lambda red, _, shares: np.dstack([red, shares]))
    model = train(eyes, fewer, **QUICK)
    assert len(model.iris.mean) == 5
    assert score(segment(eyes[0].image, fewer, model=model).disc, eyes[0].disc).iou > 0.7


OTHER_FEATURES = {
    "iris_features": lambda *given: iris.iris_features(*given)[..., ::-1],
    "proportions": lambda scores: iris.sclera_proportions(scores)[..., ::-1],
    "moments": lambda red, radius: ndimage.uniform_filter(red, radius),
    "intensity": lambda rgb: rgb[..., 2],
    "colour_maps": lambda rgb: sclera.colour_maps(rgb[..., ::-1].copy()),
    "rgb": lambda image: sclera.as_float(image) ** 2,
}


@pytest.mark.parametrize("step", OTHER_FEATURES)
def test_a_model_serves_only_the_features_that_it_was_trained_on(step, eyes, tmp_path):
    paper, image, path = method("tan2011"), eyes[0].image, tmp_path / "model.npz"
    mine = paper.replace(**{step: OTHER_FEATURES[step]})
    linear = {f"{part}_classifier": SVC(kernel="linear") for part in ("sclera", "iris")}
    train(eyes[:1], mine, sclera_pixels=200, iris_pixels=200, **linear).save(path)
    assert Flow(mine.replace(model=path), image).region[eyes[0].iris].mean() > 0.7
    for other, model in ((paper, path), (mine, shipped("tan2011"))):
        with pytest.raises(InputError, match=r"trained on other (sclera|iris) features"):
            segment(image, other, model=model)


def test_a_step_that_changes_after_it_was_accepted_is_refused(eyes):
    channel = 0
    mine = method("tan2011").replace(intensity=lambda rgb: rgb[..., channel])
    assert Flow(mine.replace(model=shipped("tan2011")), eyes[0].image).region.any()
    channel = 2
    with pytest.raises(InputError, match="other iris features"):
        Flow(mine.replace(model=shipped("tan2011")), eyes[0].image)


def test_a_step_of_ones_own_that_computes_the_same_features_is_accepted(eyes):
    mine = method("tan2011").replace(intensity=lambda rgb: rgb[..., 0].astype(float))
    assert segment(eyes[0].image, mine, model=shipped("tan2011"), finder="none").mask.any()


@pytest.mark.parametrize("name", ["tan2011", "tan2011-svm", "zernike"])
def test_a_model_written_by_0_2_0_gives_the_scores_that_it_gave_there(name, eyes, tmp_path):
    Model.load(STORED / f"{name}-0.2.0.npz").save(tmp_path / "again.npz")
    every = 3 if name == "zernike" else 12
    with np.load(STORED / "model-results-0.2.0.npz") as then:
        for path in (STORED / f"{name}-0.2.0.npz", tmp_path / "again.npz"):
            flow = Flow(method(name).replace(model=path), WAVES)
            found = flow.sclera_scores[::every, ::every], flow.iris_scores[::every, ::every]
            np.testing.assert_allclose(found, then[name], atol=2e-3)
        if name == "zernike":  # the published methods' later steps are read differently since
            assert score(Flow(flow.method, eyes[0].image).eye.mask, then["zernike mask"]).iou > 0.95


def test_a_forest_written_by_0_2_0_gives_the_scores_that_it_gave_there():
    flow = Flow(method("zernike").replace(model=STORED / "forest-0.2.0.npz"), WAVES)
    with np.load(STORED / "model-results-0.2.0.npz") as then:
        assert np.mean(np.abs(flow.iris_scores[::3, ::3] - then["forest"]) < 0.01) > 0.99


@pytest.mark.parametrize("name", ["zernike", "zernike-svm"])
def test_a_model_written_by_0_1_0_gives_the_scores_that_it_gave_there(name):
    stored = method(name).replace(model=STORED / f"{name}-0.1.0.npz")
    flow = Flow(stored, WAVES)
    with np.load(STORED / "zernike-scores-0.1.0.npz") as scores:
        found = flow.sclera_scores[::3, ::3], flow.iris_scores[::3, ::3]
        np.testing.assert_allclose(found, scores[name], atol=1e-3)


def test_the_seed_decides_the_model(eyes):
    models = (train(eyes[:2], "zernike-svm", seed=seed, **QUICK) for seed in (1, 1, 2))
    first, again, other = (model.iris.score.weights for model in models)
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_a_forest_is_saved_and_used_from_the_shell(eyes, tmp_path):
    own = {"sclera_classifier": LogisticRegression(), "iris_classifier": RandomForestClassifier(10)}
    model = train(eyes, **own, **QUICK)
    assert np.median([overlap(model, eye) for eye in eyes[:5]]) > 0.7
    model.save(tmp_path / "forest.npz")
    (tmp_path / "eye.png").write_bytes(encode_png(eyes[0].image))
    files = tmp_path / "eye.png", "--out", tmp_path / "out", "--model", tmp_path / "forest.npz"
    assert main(["segment", "--method", "zernike", *map(str, files)]) == 0
    written = read_image(next((tmp_path / "out").rglob("eye.png")))[..., 0] == 0
    assert np.array_equal(written, segment(eyes[0].image, "zernike", model=model).mask)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "estimator",
    [
        RidgeClassifier(),
        KNeighborsClassifier(),
        MLPClassifier(4, max_iter=5),
        SVC(kernel="poly"),
        GradientBoostingClassifier(n_estimators=3),
        HistGradientBoostingClassifier(max_iter=3),
        make_pipeline(PolynomialFeatures(), DecisionTreeClassifier()),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_the_usual_classifiers_survive_skops(estimator):
    again = foreign.loads(foreign.dumps(estimator.fit(X, Y)))
    assert np.array_equal(Foreign(again)(X), Foreign(estimator)(X))


@pytest.mark.parametrize(
    ("field", "value"), [("left_child", 10**6), ("right_child", 0), ("feature", 4), ("feature", -1)]
)
def test_a_tree_with_a_wrong_index_is_refused_before_it_is_used(field, value):
    forest = RandomForestClassifier(2).fit(X, Y)
    tree = forest.estimators_[1].tree_
    state = tree.__getstate__()
    state["nodes"] = state["nodes"].copy()
    state["nodes"][field][0] = value
    tree.__setstate__(state)
    with pytest.raises(InputError, match="damaged"):
        foreign.loads(skops.io.dumps(forest))


def test_boosted_trees_and_svms_with_wrong_arrays_are_refused():
    boosted, svm = HistGradientBoostingClassifier(max_iter=2).fit(X, Y), SVC().fit(X, Y)
    boosted._predictors[1][0].nodes["left"][0] = 10**6
    svm._dual_coef_ = svm._dual_coef_[:, :3]
    for estimator in (boosted, svm):
        with pytest.raises(InputError, match="damaged"):
            foreign.loads(skops.io.dumps(estimator))


def test_an_array_counts_towards_the_limit_each_time_that_it_is_named():
    stored, data = zipfile.ZipFile(io.BytesIO(skops.io.dumps([np.zeros(700_000)]))), io.BytesIO()
    schema = json.loads(stored.read("schema.json"))
    (array,) = schema["content"]
    schema["content"] = [array | {"__id__": number} for number in range(1, 111)]
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("schema.json", json.dumps(schema))
        archive.writestr(array["file"], stored.read(array["file"]))
    with pytest.raises(InputError, match="larger than 500 MB"):
        foreign.loads(data.getvalue())


def doubled(rows):
    return 2 * rows


def test_a_classifier_that_holds_code_is_neither_saved_nor_loaded(eyes, tmp_path):
    own = make_pipeline(FunctionTransformer(doubled), LogisticRegression())
    model = train(eyes[:2], iris_classifier=own, **QUICK)
    with pytest.raises(InputError, match=r"model\.npz: .*cannot be saved.*doubled"):
        model.save(tmp_path / "model.npz")
    assert not list(tmp_path.iterdir())
    with pytest.raises(InputError, match="doubled, which is not known to be safe"):
        foreign.loads(skops.io.dumps(model.iris.score.estimator))


def test_a_folder_of_iris_masks_keeps_the_shipped_sclera_classifier(eyes, tmp_path):
    for name in ("images", "masks"):
        (tmp_path / name).mkdir()
        for number, eye in enumerate(eyes):
            picture = eye.image if name == "images" else ~eye.iris * np.uint8(255)
            (tmp_path / name / f"{number}.png").write_bytes(encode_png(picture))
    model = train(tmp_path, **QUICK)
    assert model.sclera is shipped("zernike").sclera
    assert "no sclera" in model.note
    assert overlap(model, eyes[0]) > 0.8
    with pytest.raises(InputError, match="sclera features must stay the same"):
        train(tmp_path, method("tan2011").replace(rgb=OTHER_FEATURES["rgb"]), **QUICK)


def test_useless_training_data_is_refused(eyes):
    grey = replace(eyes[0], image=eyes[0].image[..., [0, 0, 0]])
    cases = {"no eyes": [], "is grey": [grey], "some pixels": synthetic.closed_eyes("train", 1)}
    for message, data in cases.items():
        with pytest.raises(InputError, match=message):
            train(data)
    with pytest.raises(InputError, match="not 'hough'"):
        train(eyes, "hough")
    with pytest.raises(InputError, match="not a scikit-learn classifier"):
        train(eyes, iris_classifier=RandomForestClassifier)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": "other"}, "not a model"),
        ({"version": 4}, "version 4"),
        ({"subpixels": 10**6}, "damaged"),
        ({"iris.output_weights": np.ones(14, bool)}, "damaged"),
        ({"iris.kind": "Forest"}, "damaged"),
        ({"iris.hidden_bias": np.zeros(3)}, "damaged"),
        ({"sclera.mean": np.full(22, np.nan)}, "damaged"),
        ({"sclera.deviation": np.zeros(22)}, "damaged"),
        ({"note": np.array([{}])}, "damaged"),
        ({"method": "zernike-svm"}, "trained for zernike-svm"),
    ],
)
def test_an_altered_model_is_refused(changes, message, tmp_path):
    path = tmp_path / "model.npz"
    shipped("zernike").save(path)
    with np.load(path) as archive:
        arrays = dict(archive) | changes
    np.savez(path, **arrays)
    with pytest.raises(InputError, match=f"model.npz: .*{message}"):
        segment(np.zeros((20, 20, 3), np.uint8), "zernike", model=path)


def test_a_foreign_truncated_or_missing_file_is_refused(tmp_path):
    path = tmp_path / "model.npz"
    with pytest.raises(InputError, match=r"model\.npz"):
        Model.load(path)
    shipped("zernike").save(path)
    for contents in (path.read_bytes()[:3000], b"", pickle.dumps({"weights": 1})):
        path.write_bytes(contents)
        with pytest.raises(InputError, match="damaged, or not a model"):
            Model.load(path)
