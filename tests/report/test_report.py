import base64
import re
from dataclasses import replace
from html.parser import HTMLParser
from itertools import chain
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.image import imread

import lvqstream
from lvqstream import report
from lvqstream.sources.manifest import read_manifest
from lvqstream.study.evaluation import evaluate
from tests import naive
from tests.cli.running import run
from tests.factories import hum, hum_model
from tests.recordings import OPTIONS, record, write_manifest

AWKWARD = ('<b>neu & "gut"', r"$\oops$", "_磨損")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def picture_text(address):
    svg = base64.b64decode(address.removeprefix("data:image/svg+xml;base64,"), validate=True)
    return "".join(ElementTree.fromstring(svg).itertext())


@pytest.mark.parametrize("labels", [AWKWARD, AWKWARD[:2]], ids=["three classes", "two classes"])
def test_the_page_stands_alone_leads_with_the_judgement_and_keeps_labels_text(tmp_path, labels):
    rows = [row | {"<i>rig": row["speed"]} for row in record(tmp_path, labels=labels, groups=3)]
    outputs = "-o", tmp_path / "m.json", "--report", tmp_path / "r.html"
    done = run(
        "train",
        write_manifest(tmp_path / "m.csv", rows),
        *outputs,
        *OPTIONS,
        "--degree",
        1,
        "--details",
    )
    page = Page(tmp_path / "r.html")
    assert "Warning" not in done.stderr
    assert not page.tags & {"b", "i", "script", "link"}
    assert re.search(r"Training report\s+(Good enough to use|Usable with care)", page.text)
    assert len(page.addresses) == 10 + len(labels)
    assert page.text.index("Reliability diagram") < page.text.index("P with reject")
    pictures = [picture_text(address) for address in page.addresses]
    for label in labels:
        assert label in page.text
        assert sum(label in picture for picture in pictures) == 4  # two confusions, two legends


@pytest.mark.parametrize(("cell", "said"), [("yes", "Simulated"), ("no", "Recorded")])
def test_all_but_the_judgement_one_picture_and_the_warnings_is_folded(whines, tmp_path, cell, said):
    model = lvqstream.load(whines / "model.json")
    rows = [replace(row, extra={"simulated": cell}) for row in read_manifest(whines / "test.csv")]
    found, path = evaluate(model, rows), tmp_path / "r.html"
    report.evaluation_report(model, found, path)
    first, _, rest = path.read_text("utf-8").partition("<details")
    path.write_text(first, "utf-8")
    page, judgement = Page(path), found.judgement(model)
    shown = [judgement.headline, *judgement.reasons, *judgement.cautions, judgement.next_step]
    for text in (*shown, *chain(*judgement.figures), f"Data{said}"):
        assert text.replace("`", "") in page.text
    assert len(page.addresses) == 1
    assert "table" not in page.tags
    unfolded = re.findall(r'"part" open><summary><h2>(.*?)<', rest)
    assert unfolded == ["What in the training data could mislead"]


def test_a_report_is_written_even_if_no_window_was_answered(whines, tmp_path):
    rows = [row | {"speed": 5} for row in record(tmp_path, groups=1, speeds=(50,), seed=3)]
    manifest = write_manifest(tmp_path / "m.csv", rows)
    run("evaluate", whines / "model.json", manifest, "--report", tmp_path / "r.html")
    text = Page(tmp_path / "r.html").text
    assert "0 of 3 drives; the rest: 3 outside the model's speeds" in text
    assert text.count("at 5 km/h; the model answers from 38 to 102 km/h") == 3


def test_classify_draws_a_drive(whines, tmp_path):
    given = whines / "model.json", whines / "s1-c0-g0-55.wav", "--speed", 55
    run("classify", *given, "--plot", tmp_path / "d.png")
    picture = imread(tmp_path / "d.png")
    assert picture.shape[1] == 1100
    assert len(np.unique(picture.reshape(-1, 4), axis=0)) > 200
    for name in ("d.xyz", "d.pgf"):
        assert ".png" in run("classify", *given, "--plot", tmp_path / name, status=2).stderr


def test_the_picture_of_an_undecided_drive_says_why(whines, tmp_path):
    given = whines / "model.json", whines / "s1-c0-g0-55.wav", "--speed", 150
    run("classify", *given, "--plot", tmp_path / "d.svg")
    assert "At 150 km/h; the model answers from" in (tmp_path / "d.svg").read_text("utf-8")


def test_the_verdict_is_drawn_as_a_probability_where_the_model_has_one():
    model = hum_model()
    decisions = lvqstream.Stream(model).push(hum("worn", 2), 60)
    margins, axes = decisions.verdict_margin, Figure().subplots(2)
    for ax, slope in zip(axes, (0.0, 0.2), strict=True):
        verdict = model.verdict.replace(slope=slope, lapse=0.0)
        report.plot_verdict(ax, model.replace(verdict=verdict), decisions)
    assert [ax.get_ylabel() for ax in axes] == ["Margin", "Probability"]
    np.testing.assert_allclose(axes[0].lines[0].get_ydata(), margins)
    np.testing.assert_allclose(axes[1].lines[0].get_ydata(), 1 / (1 + np.exp(-0.2 * margins)))


@pytest.mark.parametrize(("measure", "name"), [("probability", "robability"), ("rho1", "ρ1")])
def test_the_plots_of_reliability_follow_the_measure(whines, measure, name):
    model = lvqstream.load(whines / "model.json")
    model = model.replace(reject=model.reject.replace(measure=measure))
    found, axes = evaluate(model, whines / "test.csv"), Figure().subplots(3)
    report.plot_densities(axes[0], model, found.outcomes)
    report.plot_performance(axes[1], model, found.outcomes)
    report.plot_reliability(axes[2], found.held_out)
    assert name in axes[0].get_xlabel()
    assert name in axes[1].get_xlabel()
    assert sum(patch.get_data().values.sum() for patch in axes[0].patches) == pytest.approx(1)
    drawn = [line.get_label().split()[0] for line in axes[2].lines]
    assert ("windows" in drawn) == (measure == "probability")


def test_plots_draw_the_models_numbers_on_any_axis(whines):
    model = lvqstream.load(whines / "model.json")
    axes = Figure().subplots(4)
    report.plot_differences(axes[0], model, 60)
    prototypes = naive.prototypes(model.codebook, np.array([[60.0]]))[0]
    drawn = [line.get_ydata() for line in axes[0].lines[1:]]
    np.testing.assert_allclose(drawn, prototypes - prototypes.mean(axis=0), atol=1e-4)

    spectra = report.measure_spectra(model, read_manifest(whines / "train.csv"))
    measured = report.plot_measured(axes[1], model, "worn", spectra).get_array()
    learnt = report.plot_prototypes(axes[2], model, "worn").get_array()
    assert measured.count() == 3 * model.front_end.n_bands  # three speeds were heard
    assert np.abs(measured - learnt).mean() < 1

    found = evaluate(model, whines / "train.csv")
    report.plot_performance(axes[3], model, found.outcomes)
    assert axes[3].lines[-1].get_ydata()[-1] == pytest.approx(-3)  # rejecting everything
