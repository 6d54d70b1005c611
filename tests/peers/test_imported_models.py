"""Models of PyTorch and Keras give the same predictions and gradients once they are imported."""

import copy

import jax
import keras
import numpy as np
import pytest
import torch
from keras import layers, losses, regularizers
from numpy.testing import assert_allclose
from torch import nn

import backprop_engine as bp

DRAW = np.random.RandomState(0)
X, LABELS = DRAW.normal(size=(6, 4)), np.array([0, 2, 1, 1, 0, 2])
NUMBERS, ONE_HOT, BITS = 2 * DRAW.normal(size=(6, 3)), np.eye(3)[LABELS], LABELS[:, None] % 2.0


@pytest.fixture(autouse=True)
def seeded():
    keras.config.set_floatx("float64")
    keras.config.set_dtype_policy("float64")
    jax.config.update("jax_enable_x64", True)
    keras.utils.set_random_seed(0)
    torch.manual_seed(0)


def torch_model(*ending, hidden=nn.Tanh, units=3):
    return nn.Sequential(nn.Linear(4, 5), hidden(), nn.Linear(5, units), *ending).double()


def compare_torch(model, loss, y, x=X, tolerance=1e-12):
    before, x, y = copy.deepcopy(model.state_dict()), torch.tensor(x), torch.tensor(y)
    x = x.to(next(model.parameters()))
    step = bp.from_model(model, x, y, loss=loss, batch_size="all").step()
    assert all(torch.equal(before[name], value) for name, value in model.state_dict().items())
    assert all(parameter.grad is None for parameter in model.parameters())
    value = loss(model(x), y)
    value.backward()
    assert step.loss == pytest.approx(value.item(), abs=10 * tolerance)
    dense = [module for module in model.modules() if isinstance(module, nn.Linear)]
    for number, layer in enumerate(dense, 1):
        assert_allclose(step.array(f"dW{number}"), layer.weight.grad.T, atol=tolerance)
        if layer.bias is not None:
            assert_allclose(step.array(f"db{number}"), layer.bias.grad, atol=tolerance)


@pytest.mark.parametrize(
    "hidden",
    [nn.Identity, nn.Sigmoid, nn.Tanh, nn.ReLU, nn.LeakyReLU, nn.ELU, nn.Softplus, nn.SiLU],
)
def test_torch_activations(hidden):
    model = torch_model(hidden=hidden)
    theirs = model(torch.tensor(X)).detach()
    assert_allclose(bp.from_model(model, X, NUMBERS, loss="mse").predict(X), theirs, atol=1e-14)
    compare_torch(model, nn.MSELoss(), NUMBERS)


@pytest.mark.parametrize(
    ("ending", "loss", "y"),
    [
        ((), nn.MSELoss(reduction="sum"), NUMBERS),
        ((nn.Softmax(1),), nn.functional.mse_loss, ONE_HOT),
        ((), nn.L1Loss(), NUMBERS),
        ((), nn.L1Loss(reduction="sum"), BITS),
        ((), nn.HuberLoss(), NUMBERS),
        ((), nn.SmoothL1Loss(), NUMBERS),
        ((), nn.CrossEntropyLoss(), LABELS),
        ((), nn.CrossEntropyLoss(reduction="sum"), ONE_HOT),
        ((), nn.functional.cross_entropy, LABELS % 2 * 2),
        ((nn.LogSoftmax(1),), nn.NLLLoss(), LABELS),
        ((), nn.BCEWithLogitsLoss(), BITS),
        ((), nn.BCEWithLogitsLoss(reduction="sum"), ONE_HOT),
        ((nn.Sigmoid(),), nn.BCELoss(), BITS),
    ],
)
def test_torch_losses(ending, loss, y):
    compare_torch(torch_model(*ending, units=1 if y is BITS else 3), loss, y)


def test_a_torch_model_in_float32_with_nesting_and_layers_that_do_nothing():
    inner = nn.Sequential(nn.Linear(4, 5, bias=False), nn.ReLU(), nn.Dropout(0.5))
    model = nn.Sequential(nn.Flatten(), inner, nn.Linear(5, 3)).eval()
    compare_torch(model, nn.CrossEntropyLoss(), LABELS, X.reshape(6, 2, 2), 1e-6)
    run = bp.from_model(model, X, LABELS, loss="cross_entropy")
    assert run.weights[0].dtype == np.float32
    assert (run.predict(X) == model(torch.tensor(X).float()).argmax(1).numpy()).all()


def hooked():
    model = torch_model()
    model[0].register_forward_hook(lambda module, inputs, output: 3 * output)
    return model


@pytest.mark.parametrize(
    ("model", "loss", "words"),
    [
        (torch_model(), None, "loss="),
        (torch_model(nn.BatchNorm1d(3)), "mse", r"\[3\], BatchNorm1d"),
        (torch_model(hidden=nn.GELU), "mse", "GELU"),
        (torch_model(hidden=nn.Dropout), "mse", "Dropout.*dropout=False"),
        (torch_model(nn.LeakyReLU(0.2)), "mse", "LeakyReLU.*negative_slope"),
        (torch_model(nn.Softmax(0)), "mse", "dim=1"),
        (torch_model(nn.ReLU(), nn.Tanh()), "mse", "Tanh"),
        (torch_model(hidden=type("Mine", (nn.ReLU,), {})), "mse", "Mine"),
        (nn.Sequential(*[nn.Linear(4, 4)] * 2), "mse", "shares its weights"),
        (nn.Linear(4, 3), "mse", "Sequential"),
        (hooked(), "mse", "hooks"),
        (torch_model(nn.Softmax(1)), nn.CrossEntropyLoss(), "another one"),
        (torch_model(), nn.CrossEntropyLoss(label_smoothing=0.1), "label_smoothing"),
        (torch_model(), nn.CrossEntropyLoss(torch.ones(3)), "weight"),
        (torch_model(), nn.BCEWithLogitsLoss(), "factor of 3"),
        (torch_model(), nn.NLLLoss(), "LogSoftmax"),
        (torch_model(), nn.KLDivLoss(), "KLDivLoss"),
    ],
)
def test_what_torch_has_and_we_lack_is_refused_by_name(model, loss, words):
    with pytest.raises(bp.InputError, match=words):
        bp.from_model(model, X, ONE_HOT, loss=loss)


def keras_model(*ending, hidden="tanh", units=3, output=None, **dense):
    first, last = layers.Dense(5, hidden, **dense), layers.Dense(units, output, **dense)
    return keras.Sequential([keras.Input((4,)), first, last, *ending])


def compare_keras(model, loss, y, optimizer=None):
    model.compile(optimizer or keras.optimizers.SGD(0.5), loss)
    before = model.get_weights()
    run = bp.from_model(model, X, y, batch_size="all")
    assert all(map(np.array_equal, before, model.get_weights()))
    for _ in range(2):
        step = run.step()
        assert step.loss + step.penalty == pytest.approx(model.train_on_batch(X, y), rel=1e-6)
        model.reset_metrics()
    ours = [each for pair in zip(run.weights, run.biases, strict=True) for each in pair]
    for mine, theirs in zip([o for o in ours if o is not None], model.get_weights(), strict=True):
        assert_allclose(mine, theirs, atol=1e-10)


@pytest.mark.parametrize("hidden", [None, "sigmoid", "tanh", "relu", "elu", "softplus", "swish"])
def test_keras_activations(hidden):
    model = keras_model(layers.LeakyReLU(0.01), hidden=hidden)
    theirs = model.predict_on_batch(X)
    assert_allclose(bp.from_model(model, X, NUMBERS, loss="mse").predict(X), theirs, atol=1e-14)
    compare_keras(model, "mse", NUMBERS)


@pytest.mark.parametrize(
    ("output", "loss", "y"),
    [
        (None, lambda: losses.MeanSquaredError(reduction="sum"), NUMBERS),
        (None, lambda: "mae", NUMBERS),
        (None, losses.Huber, NUMBERS),
        ("softmax", lambda: "categorical_crossentropy", ONE_HOT),
        ("softmax", lambda: "sparse_categorical_crossentropy", LABELS),
        (None, lambda: losses.SparseCategoricalCrossentropy(from_logits=True), LABELS),
        ("sigmoid", lambda: losses.binary_crossentropy, BITS),
    ],
)
def test_keras_losses(output, loss, y):
    compare_keras(keras_model(output=output, units=1 if y is BITS else 3), loss(), y)


def test_a_keras_model_with_penalties_momentum_and_no_biases():
    penalty = regularizers.L1L2(0.01, 0.02)
    model = keras_model(layers.Activation("relu"), use_bias=False, kernel_regularizer=penalty)
    compare_keras(model, "mse", NUMBERS, keras.optimizers.SGD(0.25, 0.5, nesterov=True))


@pytest.mark.parametrize(
    ("model", "loss", "words"),
    [
        (keras_model, None, "loss="),
        (lambda: keras_model(layers.BatchNormalization(name="bn")), "mse", "'bn', BatchNorm"),
        (lambda: keras_model(layers.Dropout(0.1)), "mse", "Dropout.*dropout=False"),
        (lambda: keras_model(hidden="gelu"), "mse", "gelu"),
        (lambda: keras_model(hidden="leaky_relu"), "mse", "leaky_relu"),
        (lambda: keras_model(layers.ReLU(6)), "mse", "max_value"),
        (lambda: keras_model(bias_regularizer="l2"), "mse", "bias_regularizer"),
        (lambda: keras_model(layers.Dense(3, kernel_regularizer="l2")), "mse", "the same"),
        (lambda: keras.Sequential([layers.Dense(3)]), "mse", "no weights"),
        (keras_model, losses.categorical_crossentropy, "probabilities"),
        (keras_model, losses.Poisson(), "Poisson"),
    ],
)
def test_what_keras_has_and_we_lack_is_refused_by_name(model, loss, words):
    with pytest.raises(bp.InputError, match=words):
        bp.from_model(model(), X, ONE_HOT, loss=loss)


def test_dropout_is_left_out_on_request_and_the_model_stays_in_its_mode():
    model = torch_model(hidden=nn.Dropout)
    run = bp.from_model(model, X, NUMBERS, loss="mse", dropout=False)
    assert model.training and model[1].training
    assert_allclose(run.predict(X), model.eval()(torch.tensor(X)).detach(), atol=1e-14)
    model = keras_model(layers.Dropout(0.5))
    run = bp.from_model(model, X, NUMBERS, loss="mse", dropout=False)
    assert_allclose(run.predict(X), model.predict_on_batch(X), atol=1e-14)


def test_a_keras_loss_may_be_given_by_its_name_in_keras():
    model, name = keras_model(output="softmax"), "sparse_categorical_crossentropy"
    run = bp.from_model(model, X, LABELS, loss=name, batch_size="all")
    model.compile(loss=name)
    assert run.current.loss == pytest.approx(model.test_on_batch(X, LABELS), rel=1e-6)
    with pytest.raises(bp.InputError, match="Did you mean 'cross_entropy'"):
        bp.from_model(model, X, LABELS, loss="cross_entopy")
