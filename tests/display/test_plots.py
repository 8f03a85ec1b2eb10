"""What the figures draw, and that drawing them touches nothing else."""

import io
import subprocess
import sys

import matplotlib
import numpy as np
import pandas as pd
import pytest

import frechet_additive as fa


def texts_of(figure):
    drawing = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(drawing, format="svg")
    return drawing.getvalue()


@pytest.mark.parametrize("plot", ["plot_effects", "plot_transports"])
@pytest.mark.parametrize(
    ("kind", "quantity"),
    [
        ("wasserstein", None),
        ("wasserstein", "density"),
        ("log_cholesky", "correlation"),
        ("sphere", None),
        ("euclidean", None),
        ("bare", None),
    ],
)
def test_every_kind_of_response_is_drawn_with_names_as_they_stand(fitted, plot, kind, quantity):
    drawing = texts_of(getattr(fa, plot)(fitted(kind)[0], quantity=quantity))
    assert r"&lt;b&gt;&amp;$\frac$" in drawing
    assert "&lt;script&gt;$b$" in drawing


def test_the_curves_are_the_effects(fitted):
    panel = fa.plot_effects(fitted("wasserstein")[0]).axes[0]
    curves = [line.get_xydata() for line in panel.lines if len(line.get_xdata()) > 2]
    assert len(curves) == 4
    for x, change in np.swapaxes(curves, 1, 2):
        np.testing.assert_allclose(change, 3 * x, atol=1e-4)


def test_a_curve_of_angles_does_not_jump_at_half_a_turn():
    x = np.linspace(0, 1, 300)[:, None]
    y = fa.responses.from_angles(400 * x[:, 0] ** 3, unit="degrees")
    figure = fa.plot_effects(fa.AdditiveFrechetRegressor("sphere").fit(x, y))
    curve = figure.axes[0].lines[-1].get_ydata()
    assert np.abs(np.diff(curve)).max() < 90
    assert np.abs(curve).max() > 180


def test_figure_2_holds_cholesky_differences_on_one_scale(fitted, odd):
    profiles = pd.DataFrame({"dose": [1.0, -0.5], odd: "a"})
    figure = fa.plot_transports(fitted("log_cholesky")[0], profiles, "Cholesky factor")
    images = np.reshape([axes.images[0] for axes in figure.axes[:6]], (2, 3))
    for row, dose in zip(images, profiles["dose"], strict=True):
        by_dose, by_arm, together = (image.get_array().filled(0) for image in row)
        assert (by_dose[1, 0], by_arm[3, 2]) == pytest.approx((0.5 * dose, -0.2), abs=1e-4)
        np.testing.assert_allclose(together, by_dose + by_arm, atol=1e-9)
    np.testing.assert_allclose(
        [image.get_clim() for image in images.flat], [[-0.5, 0.5]] * 6, atol=1e-4
    )


def test_weekdays_stand_in_the_calendars_order():
    days = ["Mon", "Tue", "Wed", "Thu", "Fri"]
    X = pd.DataFrame({"day": days * 4})
    model = fa.AdditiveFrechetRegressor("euclidean").fit(X, np.tile(np.arange(5.0), 4))
    panel = fa.plot_effects(model).axes[0]
    assert [label.get_text() for label in panel.get_xticklabels()] == days
    np.testing.assert_allclose(panel.lines[-1].get_ydata(), [-2, -1, 0, 1, 2], atol=1e-4)


def test_a_whole_data_set_is_refused_as_profiles(fitted):
    model, X, _ = fitted("euclidean")
    with pytest.raises(ValueError, match="pass X=X"):
        fa.plot_transports(model, X)


def test_a_figure_shows_in_a_notebook_without_pyplot_or_changed_settings():
    script = """if True:
        import sys, matplotlib, frechet_additive as fa
        before = dict(dict.items(matplotlib.rcParams))
        model = fa.AdditiveFrechetRegressor("euclidean").fit([[0], [1], [2]], [0, 1, 2])
        assert fa.plot_effects(model)._repr_png_()[1:4] == b"PNG"
        assert "matplotlib.pyplot" not in sys.modules
        assert before == dict(dict.items(matplotlib.rcParams))
    """
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_fit_without_effects_says_so_and_singles_out_no_entry(rng):
    X = pd.DataFrame({"dose": np.repeat(np.arange(20.0), 2), "arm": ["a", "a", "b", "b"] * 10})
    y = np.tile([[1], [-1]], (20, 1)) * rng.normal(size=10)  # each pair of rows cancels
    model = fa.AdditiveFrechetRegressor("euclidean").fit(X, y)
    for bands in None, fa.effect_bands(model, X, y):
        drawing = texts_of(fa.plot_effects(model, bands=bands))
        assert drawing.count("no effect found") == 2
        assert "entry" not in drawing
    assert texts_of(fa.plot_transports(model)).count("no effect found") == 9


def test_default_profiles_are_named_for_their_predictors(fitted):
    drawing = texts_of(fa.plot_transports(fitted("euclidean")[0]))
    assert "low predictors" in drawing
    assert "no effect found" not in drawing


def test_densities_avoid_an_outlying_predictor_and_keep_long_names(rng):
    long = "Latin America and the Caribbean"
    X = pd.DataFrame({"dose": [*rng.uniform(size=199), 50], "area": [long, "Asia"] * 100})
    shift = np.minimum(X["dose"], 1) + (X["area"] == long)
    model = fa.AdditiveFrechetRegressor("wasserstein").fit(X, np.add.outer([*shift], range(9)))
    doses, areas = (axes.get_legend().texts for axes in fa.plot_effects(model, "density").axes)
    assert max(float(text.get_text()) for text in doses) < 2
    assert long in [text.get_text().strip() for text in areas]
