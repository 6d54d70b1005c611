"""From another library's model and its data to a run. The model is only read."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from backprop_engine import limits
from backprop_engine.arrays import Array
from backprop_engine.bridges import from_keras, from_sklearn, from_torch
from backprop_engine.bridges.foreign import Foreign, ForeignLoss, refusal
from backprop_engine.bridges.rows import dataset_of, input_names, to_numbers
from backprop_engine.errors import InputError
from backprop_engine.lessons.checks import check_name
from backprop_engine.lessons.reading import Document
from backprop_engine.lessons.settings import Settings, apply_settings, changed
from backprop_engine.maths.losses import LOSSES
from backprop_engine.training.run import Run

# Gentler than a lesson's default, so that the first step does not undo the model's training.
_RATE = 0.01
_ROWS_COMPARED = 16


def import_model(model: Any, x: Any, y: Any, loss: Any, dropout: bool, settings: Settings) -> Run:
    """`loss` is one of the engine's names, the library's own loss, or None for the model's."""
    foreign = _read(model, loss)
    if dropout and foreign.dropout:
        raise refusal(
            foreign.dropout,
            "it is random in training. Add dropout=False to leave it out, as the model does "
            "when it predicts",
        )
    if not foreign.layers:
        raise InputError("The model has no dense layer. Give one that has at least one.")
    if sum(layer.weights.size for layer in foreign.layers) > limits.MAX_PARAMETERS:
        raise InputError(f"The model is over the limit of {limits.MAX_PARAMETERS:,} parameters.")
    if isinstance(loss, str) and (loss in LOSSES or foreign.loss is None):
        check_name("loss", loss, LOSSES)
        foreign.loss = ForeignLoss(loss)
    if foreign.loss is None:
        raise InputError(
            "This model has no loss of its own. Add loss= with the one that trains it: the "
            f"library's own, or one of {', '.join(LOSSES)}."
        )
    was_linear = foreign.layers[-1].activation == "identity"
    foreign.meet_loss(foreign.loss)
    rows, names = _rows(foreign, x)
    units = foreign.layers[-1].weights.shape[1]
    is_entropy = LOSSES[foreign.loss.name].needs is not None
    dataset = dataset_of(rows.reshape(len(rows), -1), names, y, units, is_entropy, foreign.classes)
    document = _document(foreign, foreign.loss)
    targets = [field.name for field in dataset.encoding.target_fields]
    document["data"] = {"target": targets, "task": dataset.encoding.task}
    lesson = apply_settings(document, settings)
    if fixed := [path for path, _ in settings.changes() if path[0] in ("data", "layers")]:
        raise InputError(f"The model and X fix the {fixed[0][0]}. Change those, not the settings.")
    if foreign.alpha and not lesson.training.l2:
        size = lesson.training.batch_size
        l2 = foreign.alpha / (len(rows) if size == "all" else min(size, len(rows)))
        lesson = changed(lesson, Settings(set=[f"training.l2={float(l2)!r}", *settings.set]))
    run = Run(lesson, dataset)
    _compare(run, foreign, rows[:_ROWS_COMPARED], was_linear)
    return run


def _read(model: Any, loss: Any) -> Foreign:
    ancestors = {(kind.__module__.split(".")[0], kind.__name__) for kind in type(model).__mro__}
    # On the torch backend a Keras model is a torch module too.
    if ("keras", "Model") in ancestors:
        return from_keras.read(model, loss)
    if ("torch", "Module") in ancestors:
        return from_torch.read(model, loss)
    if ("sklearn", "BaseMultilayerPerceptron") in ancestors:
        if loss is not None and not isinstance(loss, str):
            raise InputError("A scikit-learn model has its own loss. Leave loss= out, or name one.")
        if loss is not None:
            check_name("loss", loss, LOSSES)
        return from_sklearn.read(model)
    if ("sklearn", "Pipeline") in ancestors:
        raise refusal("a Pipeline", "give its last step, model[-1], and model[:-1].transform(X)")
    raise refusal(
        f"a {type(model).__name__}",
        "give an MLPClassifier, an MLPRegressor, a torch.nn.Sequential or a keras.Sequential",
    )


def _rows(foreign: Foreign, x: Any) -> tuple[Array, Sequence[str]]:
    if foreign.inputs and hasattr(x, "columns"):
        if missing := [name for name in foreign.inputs if name not in x.columns]:
            raise InputError(f"X has no column {missing[0]!r}, which the model was fitted on.")
        x = x[foreign.inputs]
    rows, inputs = to_numbers(x, "X"), len(foreign.layers[0].weights)
    if rows.ndim == 1 and inputs == 1:
        rows = rows[:, np.newaxis]
    if rows.ndim < 2 or rows[0].size != inputs or (rows.ndim > 2 and not foreign.flattens):
        raise InputError(
            f"X has the shape {rows.shape}, but the model takes rows × {inputs} inputs. "
            "Give the rows as the model gets them."
        )
    return rows, foreign.inputs or input_names(x, inputs)


def _document(foreign: Foreign, loss: ForeignLoss) -> Document:
    layers = [
        {
            "units": layer.weights.shape[1],
            "activation": layer.activation,
            "weights": layer.weights.tolist(),
            "biases": 0.0 if layer.biases is None else layer.biases.tolist(),
            "bias": layer.bias,
        }
        for layer in foreign.layers
    ]
    training = {"loss": loss.name, "reduction": loss.reduction, "learning_rate": _RATE}
    return {
        "title": foreign.title,
        "about": "A copy of the model's weights. The optimizer starts with an empty memory.",
        "dtype": "float64" if foreign.layers[0].weights.itemsize == 8 else "float32",
        "layers": layers,
        "training": training | foreign.training,
    }


def _compare(run: Run, foreign: Foreign, rows: Array, was_linear: bool) -> None:
    """A hook or a replaced method can change a model in ways that its layers do not show."""
    with np.errstate(all="ignore"):
        z, a = run.step.model().outputs(rows.reshape(len(rows), -1))
    ours, theirs = z if was_linear else a, foreign.outputs(rows)
    # Loose enough for a model that works in 16 bits.
    tolerance = 0.02 * np.abs(ours).max() + 1e-6
    if ours.size != theirs.size or (np.abs(ours - theirs.reshape(ours.shape)) > tolerance).any():
        raise refusal(
            "this model", "its outputs are not those of its layers. Remove its hooks or wrappers"
        )
