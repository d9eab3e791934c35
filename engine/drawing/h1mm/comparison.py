"""The fitted models side by side: their figures, and a bar for how far each is behind the best."""

from collections.abc import Sequence

from engine.drawing.h1mm.sketch import Sketch
from engine.drawing.scene import Scene
from engine.drawing.theme import Theme, mix
from engine.h1mm.fitting import Trial
from engine.h1mm.reports import describe_trials

_COLUMNS = {"States": 170, "Parameters": 255, "Training": 350, "Held out": 445, "BIC": 545}
_BARS, _BAR_WIDTH, _ROW = 580, 200, 32


def comparison_scene(trials: Sequence[Trial], chosen_states: int, theme: Theme) -> Scene:
    sketch = Sketch(theme)
    sketch.heading(0, -52, describe_trials(trials, chosen_states))
    scores = [trial.training if trial.held_out is None else trial.held_out for trial in trials]
    basis = "training" if trials[0].held_out is None else "held out"
    sketch.caption(0, 0, "Model")
    for title, x in _COLUMNS.items():
        sketch.caption(x, 0, title, "end")
    if len(trials) > 1:
        sketch.caption(_BARS, 0, f"Behind the best, {basis}")
    a_choice = sum(trial.kind == "H1MM" for trial in trials) > 1
    widest = max(max(scores) - min(scores), 1e-9)
    for place, (trial, score) in enumerate(zip(trials, scores, strict=True), 1):
        y, chosen = place * _ROW, trial.kind == "H1MM" and trial.states == chosen_states
        if chosen:
            band = mix(theme.background, theme.blue, 0.12)
            sketch.boxes(-10.0, y - _ROW / 2, _BARS + _BAR_WIDTH + 80.0, _ROW, band)
        sketch.texts(0, y, [trial.kind + ", chosen" * (chosen and a_choice)], 14, anchor="start", bold=chosen)
        held_out = "–" if trial.held_out is None else f"{trial.held_out:.3f}"
        cells = (
            str(trial.states),
            f"{trial.parameters:,}",
            f"{trial.training:.3f}",
            held_out,
            f"{trial.bic:,.0f}",
        )
        for x, text in zip(_COLUMNS.values(), cells, strict=True):
            sketch.texts(x, y, [text.replace("-", "−")], 14, anchor="end")
        if len(trials) > 1:
            gap = max(scores) - score
            length = _BAR_WIDTH * gap / widest
            if gap:
                sketch.boxes(_BARS, y - 8.0, length, 16, theme.blue if trial.kind == "H1MM" else theme.orange)
            sketch.texts(
                _BARS + length + 6 * bool(gap), y, [f"{gap:.3f}" if gap else "best"], 13, anchor="start"
            )
    key = (
        "Training and held out: log-likelihood in nats a sequence; higher is better. BIC: lower is better.",
        "The HMM has √5 times the states, and so about as many parameters." * (trials[-1].kind == "HMM"),
    )
    for line, text in enumerate(filter(None, key)):
        sketch.caption(0, (len(trials) + 1.3) * _ROW + 18 * line, text)
    return sketch.scene("Model comparison")
