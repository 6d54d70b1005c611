"""Reads a Keras 3 Sequential, with the loss and the optimizer that it was compiled with."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from backprop_engine.arrays import Array
from backprop_engine.bridges.foreign import ONLY_DENSE, Foreign, ForeignLoss, refusal, require
from backprop_engine.bridges.keras_script import SAME_NAMES
from backprop_engine.errors import InputError
from backprop_engine.maths.activations import LEAK
from backprop_engine.maths.losses import LOSSES

# Each class's activation, and the settings that it must have.
_ACTIVATION_LAYERS: dict[str, tuple[str, dict[str, Any]]] = {
    "Identity": ("identity", {}),
    "ReLU": ("relu", {"max_value": None, "negative_slope": 0, "threshold": 0}),
    "LeakyReLU": ("leaky_relu", {"negative_slope": LEAK}),
    "ELU": ("elu", {"alpha": 1}),
    "Softmax": ("softmax", {"axis": -1}),
}
_EXTRAS = ("bias_regularizer", "activity_regularizer", "kernel_constraint", "bias_constraint")
_PLAIN_DENSE = dict.fromkeys((*_EXTRAS, "lora_rank", "quantization_mode"))
# By the name of the class or the function, in lower case and without underscores.
_LOSSES = {
    "meansquarederror": "mse",
    "meanabsoluteerror": "mae",
    "huber": "huber",
    "categoricalcrossentropy": "cross_entropy",
    "sparsecategoricalcrossentropy": "cross_entropy",
    "binarycrossentropy": "binary_cross_entropy",
}
_PLAIN_LOSS = {"label_smoothing": 0, "delta": 1, "ignore_class": None, "axis": -1}


def read(model: Any, loss: Any) -> Foreign:
    import keras

    if type(model).call is not keras.Sequential.call:
        raise refusal(type(model).__name__, "put its layers in a keras.Sequential")
    if not model.built:
        raise InputError("This model has no weights yet. Start it with keras.Input, or fit it.")

    def outputs(x: Array) -> Array:
        return np.asarray(keras.ops.convert_to_numpy(model(x, training=False)))

    foreign, penalties = Foreign("A Keras model", outputs), {}
    for layer in _flat(model):
        kind, place = _kind(layer), f"the layer {layer.name!r}, {type(layer).__name__}"
        if kind == "Dense":
            require(layer, _PLAIN_DENSE, place)
            weights, *biases = layer.get_weights()
            is_frozen = bool(biases) and layer.kernel.trainable and not layer.bias.trainable
            foreign.add_dense(weights, biases[0] if biases else None, is_frozen)
            if place in penalties:
                raise refusal(place, "it is used twice")
            penalties[place] = _penalty(layer.kernel_regularizer, place)
        if kind in ("Dense", "Activation"):
            foreign.add_activation(_activation(layer.activation, place), place)
        elif kind in _ACTIVATION_LAYERS:
            activation, settings = _ACTIVATION_LAYERS[kind]
            require(layer, settings, place)
            foreign.add_activation(activation, place)
        elif kind == "Dropout":
            foreign.dropout = place if layer.rate else foreign.dropout
        elif kind == "Flatten":
            foreign.flattens = foreign.flattens or not foreign.layers
        else:
            raise refusal(place, ONLY_DENSE)
    foreign.training = _training(getattr(model, "optimizer", None))
    for place, (l1, l2) in penalties.items():
        shared = foreign.training.setdefault("l1", l1), foreign.training.setdefault("l2", l2)
        if shared != (l1, l2):
            raise refusal(place, "every dense layer must have the same kernel_regularizer")
    # Keras's own names, such as "binary_crossentropy", are read as compile reads them.
    is_ours = isinstance(loss, str) and (loss in LOSSES or not hasattr(keras.losses, loss))
    if not is_ours and (loss := loss or getattr(model, "loss", None)):
        foreign.loss = _read_loss(loss)
    return foreign


def _read_loss(loss: Any) -> ForeignLoss:
    import keras

    if isinstance(loss, list | tuple | dict) and len(loss) == 1:
        (loss,) = loss.values() if isinstance(loss, dict) else loss
    loss = keras.losses.get(loss) if isinstance(loss, str) else loss
    name = getattr(loss, "__name__", type(loss).__name__)
    key, place = name.lower().replace("_", ""), f"the loss {name}"
    if key not in _LOSSES or not loss.__module__.startswith("keras."):
        raise refusal(place, "give loss= one of the engine's names, such as 'mse'")
    config = loss.get_config() if isinstance(loss, keras.losses.Loss) else {}
    require(SimpleNamespace(**config), _PLAIN_LOSS, place)
    return ForeignLoss(
        _LOSSES[key],
        "sum" if config.get("reduction", "") in ("sum", "none", None) else "mean",
        from_logits=config.get("from_logits", False),
        fits_one_output_only=key == "binarycrossentropy",
    )


def _training(optimizer: Any) -> dict[str, Any]:
    """Other optimizers leave the choice to the lesson's defaults."""
    name = type(optimizer).__name__.lower()
    if name not in ("sgd", "adagrad", "rmsprop", "adam"):
        return {}
    # The rate is kept in float32, and str gives back the digits that were typed.
    rate = float(str(np.float32(float(optimizer.learning_rate))))
    training = {"optimizer": name, "learning_rate": rate}
    if name == "sgd" and optimizer.momentum:
        kind = "nesterov" if optimizer.nesterov else "momentum"
        training |= {"optimizer": kind, "momentum": float(optimizer.momentum)}
    elif name == "adam":
        training |= {"betas": [optimizer.beta_1, optimizer.beta_2], "epsilon": optimizer.epsilon}
    return training


def _penalty(regularizer: Any, place: str) -> tuple[float, float]:
    if regularizer is not None and _kind(regularizer) not in ("L1", "L2", "L1L2"):
        raise refusal(place, "its kernel_regularizer must be L1, L2 or L1L2")
    # Keras's l2 has no ½ in front.
    return float(getattr(regularizer, "l1", 0)), 2 * float(getattr(regularizer, "l2", 0))


def _activation(function: Any, place: str) -> str:
    import keras

    if _kind(function) in _ACTIVATION_LAYERS:
        activation, settings = _ACTIVATION_LAYERS[_kind(function)]
        require(function, settings, place)
        return activation
    for name in ("linear", *SAME_NAMES):
        if function is getattr(keras.activations, name):
            return name.replace("linear", "identity")
    name = getattr(function, "__name__", type(function).__name__)
    raise refusal(
        f"{place}, with the activation {name}",
        f"use one of {', '.join(SAME_NAMES)} or LeakyReLU({LEAK})",
    )


def _kind(layer: Any) -> str:
    """The name of one of Keras's own classes. A subclass may do anything."""
    return type(layer).__name__ if type(layer).__module__.startswith("keras.") else ""


def _flat(model: Any) -> Iterator[Any]:
    for layer in model.layers:
        yield from _flat(layer) if _kind(layer) == "Sequential" else [layer]
