"""Reads a fitted MLPClassifier or MLPRegressor."""

from typing import Any

from backprop_engine.arrays import Array
from backprop_engine.bridges.foreign import Foreign, ForeignLoss, refusal
from backprop_engine.errors import InputError

# Its regression gradient is that of half_sse, though the loss that it reports is a mean.
_LOSSES = {"softmax": "cross_entropy", "logistic": "binary_cross_entropy", "identity": "half_sse"}
_AUTO_BATCH_SIZE = 200


def read(model: Any) -> Foreign:
    kind = type(model).__name__
    if not hasattr(model, "coefs_"):
        raise InputError(f"This {kind} has no weights yet. Call its fit(X, y) first.")
    if model.out_activation_ not in _LOSSES:
        raise refusal(f"the loss {model.loss!r}", "use squared_error")
    names = [*map(str, getattr(model, "feature_names_in_", ()))]

    def outputs(x: Array) -> Array:
        rows: Any = x
        if names:
            from pandas import DataFrame

            rows = DataFrame(x, columns=names)
        found: Array = getattr(model, "predict_proba", model.predict)(rows).reshape(len(x), -1)
        return found[:, -model.n_outputs_ :]

    foreign = Foreign(f"scikit-learn's {kind}", outputs, inputs=names or None, alpha=model.alpha)
    foreign.loss, foreign.training = ForeignLoss(_LOSSES[model.out_activation_]), _training(model)
    activations = [model.activation] * (len(model.coefs_) - 1) + [model.out_activation_]
    for weights, biases, name in zip(model.coefs_, model.intercepts_, activations, strict=True):
        foreign.add_dense(weights, biases)
        foreign.add_activation(name.replace("logistic", "sigmoid"), kind)
    if hasattr(model, "classes_"):
        foreign.classes = model.classes_.tolist()
    return foreign


def _training(model: Any) -> dict[str, Any]:
    size = _AUTO_BATCH_SIZE if model.batch_size == "auto" else int(model.batch_size)
    training = {"learning_rate": float(model.learning_rate_init), "batch_size": size}
    if model.solver == "adam":
        betas = [float(model.beta_1), float(model.beta_2)]
        return training | {"optimizer": "adam", "betas": betas, "epsilon": float(model.epsilon)}
    if model.solver == "sgd" and model.momentum:
        optimizer = "nesterov" if model.nesterovs_momentum else "momentum"
        return training | {"optimizer": optimizer, "momentum": float(model.momentum)}
    return training | ({"batch_size": "all"} if model.solver == "lbfgs" else {})
