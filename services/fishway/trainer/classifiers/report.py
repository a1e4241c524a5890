"""The page that `fishway explain` writes."""

from html import escape
from pathlib import Path

from fishway.core.arrays import Floats
from fishway.trainer.classifiers.corpus import Corpus
from fishway.trainer.classifiers.explanation import KernelView, LabelView, kernel_views, label_views
from fishway.trainer.classifiers.figures import boxed, frequency_axis, gradient_image, input_image, profile
from fishway.trainer.classifiers.kernels import best_first, better_half
from fishway.trainer.classifiers.medium import Report, reported
from fishway.trainer.classifiers.model_file import Trained

STYLE = Path(__file__).with_name("report.css")
GUIDED = "Guided backpropagation"


def explanation_page(
    title: str, trained: Trained, corpus: Corpus, scores: Floats, shown: list[int], seed: int, report: Report
) -> str:
    optics, noun, kept = trained.medium.optics, trained.medium.files.noun, set(better_half(scores))
    views = kernel_views(trained.network, optics, corpus, shown, seed)
    kernels = [
        _kernel(view, corpus, optics.window, scores[view.kernel], view.kernel in kept)
        for view in reported(views, len(shown), report)
    ]
    labels = [
        _label(name, label_views(trained.network, corpus, name, output), corpus)
        for output, name in enumerate(trained.labels)
        if name in corpus.names
    ]
    index = "".join(_chip(kernel, scores[kernel], kernel in kept, kernel in shown) for kernel in best_first(scores))
    return f"""<!doctype html><html lang="en"><meta charset="utf-8"><title>{escape(title)}: fishway explain</title>
<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,"><style>{STYLE.read_text()}</style>
<body class="{noun}"><h1>What {escape(title)} responds to</h1>
<p>{len(scores)} deep kernels, on {len(corpus.labels)} {noun}s. A score of 1 means that a kernel follows only the
{optics.subject}, and 0 only the {optics.background}. <code>fishway prune</code> keeps the green ones, or those given as
<code>--kernels 3,17,40-45</code>. This page draws {len(shown)} kernels, the ones with links.</p>
<nav>{index}</nav>
<h2>Maps by class</h2><p>{GUIDED} from the output of each {noun}'s own label, with the model's confidence in it.</p>
{"".join(labels) or f"<p>No {noun} has a label that the model knows.</p>"}
<h2>Kernels</h2><p>Each has its strongest {noun}s, with a box where it responds most. Beside each is the guided
backpropagation in that box. In a spectrum, frequency runs across and time down; red raises the response, and blue
lowers it.</p>{"".join(kernels)}</body></html>"""


def _chip(kernel: int, score: float, is_kept: bool, is_drawn: bool) -> str:
    link = f' href="#kernel-{kernel}"' if is_drawn else ""
    return f'<a class="{"kept" if is_kept else "cut"}"{link}>{kernel} <small>{score:.2f}</small></a>'


def _kernel(view: KernelView, corpus: Corpus, window: tuple[int, int], score: float, is_kept: bool) -> str:
    summaries = {
        "Optimised input": input_image(view.optimum, "Optimised input") + profile(view.optimum - view.optimum.mean())
    }
    if view.means:
        guide, mean = view.means
        summaries = {
            "Inputs, aligned and averaged": input_image(mean, "Mean input") + profile(mean - mean.mean()),
            f"{GUIDED}, aligned and averaged": gradient_image(guide, GUIDED) + profile(guide),
            **summaries,
        }
    cards = [
        _card(
            corpus,
            each.item,
            f"{each.response:.2f}",
            boxed(input_image(each.sample, "Input"), each.sample.shape, each.corner, window),
            gradient_image(each.guide, GUIDED),
        )
        for each in view.sightings
    ]
    figures = "".join(f"<figure>{image}<figcaption>{name}</figcaption></figure>" for name, image in summaries.items())
    strongest = frequency_axis(view.optimum) + "".join(cards) if cards else "<p>It responds to none of these.</p>"
    return (
        f'<section id="kernel-{view.kernel}"><h3>Kernel {view.kernel} <span class="{"kept" if is_kept else "cut"}">'
        f'score {score:.2f}, {"kept" if is_kept else "pruned"}</span></h3><div class="summary">{figures}</div>'
        f'<div class="cards">{strongest}</div></section>'
    )


def _label(name: str, views: list[LabelView], corpus: Corpus) -> str:
    cards = "".join(
        _card(
            corpus,
            each.item,
            f"{each.confidence:.0%}",
            input_image(each.sample, "Input"),
            gradient_image(each.guide, GUIDED),
        )
        for each in views
    )
    axis = frequency_axis(views[0].sample)
    return f'<section class="label"><h3>{escape(name)}</h3><div class="cards">{axis}{cards}</div></section>'


def _card(corpus: Corpus, item: int, number: str, image: str, guide: str) -> str:
    file, label, _ = corpus.examples[item]
    name = escape(f"{label}/{file.name}")
    return f'<figure><figcaption><span title="{name}">{name}</span><b>{number}</b></figcaption>{image}{guide}</figure>'
