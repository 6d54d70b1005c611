"""A step and a chain rule as JSON documents. Arrays are left for the encoder to turn into lists."""

import math
from collections.abc import Sequence
from typing import Any

from backprop_engine.explain.paths import Path, path_count
from backprop_engine.explain.worked import Worked
from backprop_engine.network.quantity import Quantity
from backprop_engine.network.step import Step

_ARRAYS = {"z": "z", "a": "a", "da": "da", "dz": "dz", "weights": "W", "biases": "b"}
_ARRAYS |= {"weight_gradients": "dW", "bias_gradients": "db"}
_ARRAYS |= {"new_weights": "new_W", "new_biases": "new_b"}


def step_document(step: Step) -> dict[str, Any]:
    layers = [
        {
            "inputs": step.layer(layer.number).inputs,
            **{
                key: step.array(kind, layer.number) if layer.bias_count or kind[-1] != "b" else None
                for key, kind in _ARRAYS.items()
            },
        }
        for layer in step.shape.layers
    ]
    return {
        "step": step.number,
        "epoch": step.epoch,
        "rows": step.rows + 1,
        "targets": step.y,
        "loss": step.loss,
        "penalty": step.penalty,
        "mistakes": step.mistakes,
        "layers": layers,
    }


def chain_document(work: Worked, parameter: Quantity, paths: Sequence[Path]) -> dict[str, Any]:
    """`gradient` is what training uses. With mistakes, `rest` also holds what they add."""
    check, slope = work.check(parameter), work.penalty_slope(parameter)
    gradient, penalty = work.trained.value(parameter.derivative), slope[1] if slope else 0.0
    return {
        "parameter": str(parameter),
        "step": work.step.number,
        "value": work.step.value(parameter),
        "gradient": gradient,
        "true_gradient": work.step.value(parameter.derivative),
        "numeric_gradient": check.gradient,
        "numeric_check": check.verdict,
        "new_value": work.trained.value(parameter.new),
        "penalty": penalty,
        "rest": gradient - penalty - sum(path.product for path in paths),
        "path_count": count if (count := path_count(work, parameter)) < 2**63 else math.inf,
        "paths": [
            {
                "row": int(work.step.rows[path.row]) + 1,
                "factors": [{"name": f.symbol.text, "value": f.number} for f in path.factors],
                "product": path.product,
            }
            for path in paths
        ],
    }
