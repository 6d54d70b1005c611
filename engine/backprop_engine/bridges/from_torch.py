"""Reads a torch.nn.Sequential, and PyTorch's losses."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from backprop_engine.arrays import Array
from backprop_engine.bridges.foreign import ONLY_DENSE, Foreign, ForeignLoss, refusal, require
from backprop_engine.errors import InputError
from backprop_engine.maths.activations import LEAK, SOFTPLUS_IS_LINEAR_ABOVE

# Each class's activation, and the settings that it must have.
_ACTIVATIONS: dict[str, tuple[str, dict[str, float]]] = {
    "Identity": ("identity", {}),
    "Sigmoid": ("sigmoid", {}),
    "Tanh": ("tanh", {}),
    "ReLU": ("relu", {}),
    "LeakyReLU": ("leaky_relu", {"negative_slope": LEAK}),
    "ELU": ("elu", {"alpha": 1}),
    "Softplus": ("softplus", {"beta": 1, "threshold": SOFTPLUS_IS_LINEAR_ABOVE}),
    "SiLU": ("silu", {}),
    "Softmax": ("softmax", {}),
    "LogSoftmax": ("softmax", {}),
}
_LOSSES = {
    "MSELoss": ForeignLoss("mse"),
    "L1Loss": ForeignLoss("mae"),
    "HuberLoss": ForeignLoss("huber"),
    "SmoothL1Loss": ForeignLoss("huber"),
    "CrossEntropyLoss": ForeignLoss("cross_entropy", from_logits=True),
    "NLLLoss": ForeignLoss("cross_entropy", from_logits=False),
    "BCEWithLogitsLoss": ForeignLoss("binary_cross_entropy", from_logits=True),
    "BCELoss": ForeignLoss("binary_cross_entropy", from_logits=False),
}
_FUNCTIONS = {
    "mse_loss": "MSELoss",
    "l1_loss": "L1Loss",
    "huber_loss": "HuberLoss",
    "smooth_l1_loss": "SmoothL1Loss",
    "cross_entropy": "CrossEntropyLoss",
    "nll_loss": "NLLLoss",
    "binary_cross_entropy_with_logits": "BCEWithLogitsLoss",
    "binary_cross_entropy": "BCELoss",
}
_PLAIN_LOSS = {"weight": None, "pos_weight": None, "label_smoothing": 0, "delta": 1, "beta": 1}


def read(model: Any, loss: Any) -> Foreign:
    import torch

    if not _is_sequential(model):
        raise refusal(type(model).__name__, "put its layers in a torch.nn.Sequential")
    modules = list(_flat(model, ""))
    is_log = bool(modules) and _kind(modules[-1][1]) == "LogSoftmax"

    def outputs(x: Array) -> Array:
        with torch.no_grad():
            # In a copy, since the model's own mode is to stay as it is.
            steady = deepcopy(model).eval() if foreign.dropout else model
            found = steady(torch.tensor(x).to(next(model.parameters())))
        return to_array(found.exp() if is_log else found)

    foreign, seen = Foreign("A PyTorch model", outputs), set()
    for index, module in modules:
        kind, place = _kind(module), f"layer {index}, {type(module).__name__}"
        if kind == "Linear":
            if id(module.weight) in seen:
                raise refusal(place, "it shares its weights with an earlier layer")
            seen.add(id(module.weight))
            bias = module.bias
            is_frozen = bias is not None and module.weight.requires_grad and not bias.requires_grad
            biases = None if bias is None else to_array(bias)
            foreign.add_dense(to_array(module.weight).T, biases, is_frozen)
        elif kind in _ACTIVATIONS:
            activation, settings = _ACTIVATIONS[kind]
            require(module, settings, place)
            if getattr(module, "dim", None) not in (None, 1, -1):
                raise refusal(place, "it must work across each row, with dim=1")
            foreign.add_activation(activation, place)
        elif kind == "Flatten":
            foreign.flattens = foreign.flattens or not foreign.layers
        elif kind != "Dropout":
            raise refusal(place, ONLY_DENSE)
        elif module.training and module.p:
            foreign.dropout = place
    if loss is not None and not isinstance(loss, str):
        foreign.loss = _read_loss(loss, is_log)
    elif is_log and loss not in (None, "cross_entropy"):
        raise refusal("the last layer, LogSoftmax", "it goes only with NLLLoss or cross_entropy")
    return foreign


def to_array(tensor: Any) -> Array:
    values = tensor.detach().cpu()
    array: Array = (values.float() if values.element_size() < 4 else values).numpy().copy()
    return array


def _read_loss(loss: Any, is_log: bool) -> ForeignLoss:
    is_function = getattr(loss, "__module__", "") == "torch.nn.functional"
    kind = _FUNCTIONS.get(loss.__name__, "") if is_function else _kind(loss)
    place = f"the loss {getattr(loss, '__name__', type(loss).__name__)}"
    if kind not in _LOSSES:
        raise refusal(place, f"give a loss's name, or an instance of {', '.join(_LOSSES)}")
    require(loss, _PLAIN_LOSS, place)
    found, reduction = _LOSSES[kind], getattr(loss, "reduction", "mean")
    if reduction == "none" or getattr(loss, "ignore_index", -1) >= 0:
        raise refusal(place, "it must be a mean or a sum over all the rows")
    if is_log and found.name == "cross_entropy":
        # The logarithm of a softmax stays as it is under a second one.
        return ForeignLoss("cross_entropy", reduction)
    if is_log or kind == "NLLLoss":
        raise InputError("NLLLoss and a last layer LogSoftmax go together. Use both or neither.")
    if (kind, reduction) == ("MSELoss", "sum"):
        return ForeignLoss("sse", "sum")
    # PyTorch's reduction takes in the outputs as well as the rows.
    differs = {"cross_entropy": "", "binary_cross_entropy": "mean"}.get(found.name, "sum")
    return found._replace(reduction=reduction, fits_one_output_only=reduction == differs)


def _kind(module: Any) -> str:
    """The name of one of PyTorch's own classes. A subclass may do anything."""
    kind = type(module)
    return kind.__name__ if kind.__module__.startswith("torch.nn.modules.") else ""


def _is_sequential(module: Any) -> bool:
    import torch

    return getattr(type(module), "forward", None) is torch.nn.Sequential.forward


def _flat(model: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    for index, module in enumerate(model):
        if _is_sequential(module):
            yield from _flat(module, f"{prefix}[{index}]")
        else:
            yield f"{prefix}[{index}]", module
