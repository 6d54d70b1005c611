"""A run as a Keras 3 script, for any backend."""

from collections.abc import Iterator
from textwrap import indent

import numpy as np

from backprop_engine.bridges import keras_parts as parts
from backprop_engine.bridges.script import Plan, spelt
from backprop_engine.maths.optimizers import OPTIMIZERS
from backprop_engine.training.edits import SetParameter

SAME_NAMES = ("sigmoid", "tanh", "relu", "elu", "softplus", "silu", "softmax")
ACTIVATIONS = {name: f'"{name}"' for name in SAME_NAMES}
ACTIVATIONS |= {"identity": "", "leaky_relu": "leaky_relu"}
_START = """
for layer, weights, biases in zip(model.layers, WEIGHTS, BIASES):
    layer.set_weights([weights, np.array(biases)]{unless_absent})
"""
_FIRST_GRADIENTS = """
start, rows = model.get_weights(), batches(epoch=1)[0]
model.compile(Reveal(1.0), loss)
model.train_on_batch(x[rows], y[rows])
for number, layer in enumerate(model.layers, 1):
    for letter, gradient in zip("Wb", layer.trainable_weights):
        print(f"d{letter}{number} =", gradient.numpy(), sep="\\n")
model.set_weights(start)
"""
_SAVE = """
if len(sys.argv) > 1:
    saved = {{}}
    for number, layer in enumerate(model.layers, 1):
        saved[f"W{{number}}"] = layer.kernel.numpy()
        {if_biased}saved[f"b{{number}}"] = {bias}
    np.savez(sys.argv[1], **saved)
"""
_SET = """
def set_entry(variable, place, value):
    values = variable.numpy().copy()
    values[place] = value
    variable.assign(values)
"""


def script(plan: Plan) -> str:
    modes, training = {layer.bias for layer in plan.layers}, plan.training

    def make_optimizer(name: str, rate: float) -> str:
        kind = "keras.optimizers.SGD" if name == "sgd" else name.capitalize()
        return f"model.compile({kind}({rate!r}), loss)"

    before, inside, after = plan.edit_lines(
        make_optimizer, "model.optimizer.learning_rate = {!r}".format, _set_parameter
    )
    frozen = "".join(
        f"model.layers[{layer.number - 1}].bias.trainable = False\n"
        for layer in plan.layers
        if layer.bias == "frozen"
    )
    loss, loss_class = _loss(plan)
    first = make_optimizer(training.optimizer, training.learning_rate)
    # Showing the gradients compiles the model anew, so edits to its optimizer come after that.
    lines = before.splitlines()
    of_optimizer = [line for line in lines if line.startswith(("model.compile", "model.opt"))]
    of_numbers = [line for line in lines[1:] if line not in of_optimizer]
    bias = "np.resize(layer.bias.numpy(), layer.units)"
    main = [
        plan.loading(f'{{}}.astype("{plan.dtype}")' if plan.dtype != "float64" else "{}"),
        f"model = keras.Sequential([\n{''.join(_layers(plan))}])"
        + _START.format(unless_absent=" if biases else [weights]" * ("none" in modes))
        + f"{frozen}loss = {loss}",
        "\n".join(lines[:1] * bool(of_numbers) + of_numbers),
        _FIRST_GRADIENTS,
        "\n".join([first, *of_optimizer]),
        plan.loop(
            f"{inside}\nmodel.train_on_batch(x[rows], y[rows])",
            "float(loss(y, model.predict_on_batch(x)))",
        ),
        after,
        _SAVE.format(
            if_biased="if layer.bias is not None:\n            " * ("none" in modes),
            bias=bias if "shared" in modes else "layer.bias.numpy()",
        ),
    ]
    helpers = [
        loss_class,
        *(_optimizer_class(plan, name) for name in plan.optimizers if name != "sgd"),
        *_penalty(plan),
        parts.SHARED_BIAS * ("shared" in modes),
        parts.LEAKY_RELU * ("leaky_relu" in map(plan.activation, plan.layers)),
        parts.SIZE * bool(training.l1 or training.loss == "mae"),
        _SET * any(isinstance(edit, SetParameter) for edit in plan.edits),
        parts.REVEAL,
    ]
    is_double = plan.dtype == "float64"
    imports = parts.IMPORTS.format(
        x64=parts.X64 * is_double, jax_x64=parts.JAX_X64 * is_double, dtype=plan.dtype
    )
    if not any("ops." in helper for helper in helpers):
        imports = imports.replace("from keras import ops\n", "")
    return plan.whole("Keras 3", imports, list(filter(None, helpers)), main)


def _layers(plan: Plan) -> Iterator[str]:
    yield f"    keras.Input(({plan.inputs},)),\n"
    for layer in plan.layers:
        activation = spelt(plan.activation(layer), ACTIVATIONS, "Keras")
        options = [str(layer.units), *[f"activation={activation}"] * bool(activation)]
        options += ["use_bias=False"] * (layer.bias in ("none", "shared"))
        options += ["kernel_regularizer=penalty"] * bool(plan.training.l1 or plan.training.l2)
        kind = "SharedBias" if layer.bias == "shared" else "keras.layers.Dense"
        yield f"    {kind}({', '.join(options)}),\n"
    if plan.takes_logits:
        yield f"    # The loss applies the {plan.layers[-1].activation.name}.\n"


def _loss(plan: Plan) -> tuple[str, str]:
    """The call that makes the loss, and the class that it needs, if any."""
    name, row_loss = spelt(plan.training.loss, parts.LOSSES, "Keras")
    if plan.training.loss == "binary_cross_entropy" and plan.outputs == 1:
        name, row_loss = "BinaryCrossentropy", ""
    elif plan.training.loss == "cross_entropy" and not np.allclose(
        plan.run.dataset.y.sum(1), 1, 0, 1e-14
    ):
        name, row_loss = parts.ANY_TARGETS
    options = ["from_logits=True"] * (plan.takes_logits and not row_loss)
    options += ['reduction="sum"'] * (plan.training.reduction == "sum")
    call = f"{name}({', '.join(options)})"
    if row_loss:
        return call, parts.LOSS.format(name=name, row_loss=row_loss)
    return f"keras.losses.{call}", ""


def _optimizer_class(plan: Plan, name: str) -> str:
    why, update = spelt(name, parts.OPTIMIZERS, "Keras")
    remembered = OPTIMIZERS[name].remembers
    zeros = "[self.add_variable_from_reference(w) for w in variables]"
    memory = "\n".join(f"self.{each} = {zeros}" for each in remembered)
    recall = "".join(
        f"{each} = self.{each}[self._get_variable_index(variable)]\n" for each in remembered
    )
    update = recall + update.format(**plan.knobs(name, 0)._asdict())
    return parts.OPTIMIZER.format(
        name=name.capitalize(),
        why=why,
        memory=indent(memory, " " * 8),
        update=indent(update, " " * 8),
    )


def _penalty(plan: Plan) -> Iterator[str]:
    l1, l2 = plan.training.l1, plan.training.l2
    terms = [f"{l1!r} * ops.sum(size(w))"] * bool(l1) + [f"{l2!r} / 2 * ops.sum(w**2)"] * bool(l2)
    if terms:
        yield f"def penalty(w):\n    return {' + '.join(terms)}"


def _set_parameter(layer: int, source: int, unit: int, value: float) -> str:
    variable, place = ("bias", str(unit)) if source < 0 else ("kernel", str((source, unit)))
    return f"set_entry(model.layers[{layer}].{variable}, {place}, {value!r})"
