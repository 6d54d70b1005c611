"""The mistake catalogue, in words. `forms.py` has the arithmetic of each mistake."""

from typing import NamedTuple


class Mistake(NamedTuple):
    name: str
    # For students: what went wrong, then what is right.
    about: str
    # What a lesson must have for it to happen.
    needs: str


_ALL = (
    Mistake(
        "updated-weights",
        "The error went back through weights that were already updated. Every gradient of a step "
        "uses the weights of its forward pass: update only when the backward pass is over.",
        needs="a hidden layer below it",
    ),
    Mistake(
        "missing-slope",
        "The activation's derivative is left out. On its way from a to z the error is multiplied "
        "by f′(z), in every layer.",
        needs="an activation other than identity",
    ),
    Mistake(
        "slope-at-output",
        "The slope is taken at a, not at z, so the activation is applied twice. A formula such as "
        "f(z)(1 − f(z)) takes the net input; a is f(z) already.",
        needs="a curved activation",
    ),
    Mistake(
        "slope-formula-on-net",
        "The net input z went into a formula that is meant for the output a. The slopes are a(1 − "
        "a) for a sigmoid and 1 − a² for tanh.",
        needs="sigmoid, tanh or softmax",
    ),
    Mistake(
        "softmax-diagonal",
        "Softmax is treated one unit at a time, as p(1 − p). Each net input moves every "
        "probability, so the other outputs add their terms too.",
        needs="a softmax output",
    ),
    Mistake(
        "wrong-loss-slope",
        "The backward pass starts from a − y as ∂L/∂a. For a cross-entropy, a − y is ∂L/∂z "
        "already: the activation's slope is in it.",
        needs="the output of a cross-entropy",
    ),
    Mistake(
        "flipped-sign",
        "The loss's derivative has its sign reversed. The loss grows with an output that is too "
        "high, so the error is a − y, not y − a.",
        needs="the output layer",
    ),
    Mistake(
        "factor-two",
        "A factor of 2 is dropped or added. The derivative of (a − y)² is 2(a − y); that of ½(a − "
        "y)² is a − y. Look at which of them the lesson uses.",
        needs="the output of a squared error",
    ),
    Mistake(
        "batch-scale",
        "The batch is summed where the lesson averages, or the reverse. A mean over n rows puts "
        "1/n into every derivative; a sum does not.",
        needs="the output layer, and batches of several rows",
    ),
    Mistake(
        "single-path",
        "Only one path is followed back. A hidden unit feeds every unit of the next layer, so its "
        "error is the sum over all of them.",
        needs="a layer of several units above a hidden one",
    ),
    Mistake(
        "transposed-weights",
        "The error goes back through W where Wᵀ belongs. Unit i gets its error through the weights "
        "that leave it: W[i,1], W[i,2] and so on.",
        needs="a square weight matrix above a hidden layer",
    ),
    Mistake(
        "wrong-layer-input",
        "The error is multiplied by another layer's values. A weight's gradient takes the value "
        "that goes into that weight; for the first layer that is x.",
        needs="another layer as wide as a layer's input",
    ),
    Mistake(
        "net-as-input",
        "The error is multiplied by the previous layer's net input z. What goes into a weight is "
        "that layer's output a, after the activation.",
        needs="an activation in the layer below",
    ),
    Mistake(
        "missing-bias",
        "The bias is left out of the forward pass. A net input is the weighted sum plus the bias.",
        needs="biases",
    ),
    Mistake(
        "untrained-bias",
        "The biases get no gradient. A bias is a weight whose input is always 1, so its gradient "
        "is its unit's dz.",
        needs="biases",
    ),
    Mistake(
        "stale-gradients",
        "The gradients are added to those of the step before. Start each step from zero.",
        needs="a layer",
    ),
    Mistake(
        "missing-penalty",
        "The regularisation term is left out. It adds l1·sign(w) + l2·w to each weight's gradient.",
        needs="training.l1 or training.l2",
    ),
    Mistake(
        "gradient-ascent",
        "The update adds the gradient. The gradient points to a higher loss, so subtract it.",
        needs="a layer",
    ),
    Mistake(
        "missing-rate",
        "The learning rate is left out of the update. Multiply the gradient by it first.",
        needs="a layer",
    ),
)
MISTAKES = {mistake.name: mistake for mistake in _ALL}
