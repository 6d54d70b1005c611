"""A step that trained with mistakes, as it would have been without them."""

import numpy as np
from msgspec.structs import replace

from backprop_engine.network.model import Model
from backprop_engine.network.step import LayerRecord, Step


@np.errstate(all="ignore")
def without_mistakes(step: Step) -> Step:
    """The right arithmetic from the same weights, rows and optimizer memory."""
    if not step.mistakes:
        return step
    model = Model(step.shape, step.objective, step.parameters.copy())
    network = model.network(len(step.rows))
    network.forward(step.x)
    network.backward(step.y)
    network.start_from_loss(step.y)
    update, change = step.update, np.empty_like(step.parameters)
    memory = update.old_memory.copy()
    update.optimizer.change(model.gradients, memory, update.count, update.knobs, change)
    for layer in step.shape.layers:
        if layer.bias == "frozen":
            layer.biases(change).fill(0)
    return replace(
        step,
        mistakes=(),
        layers=tuple(LayerRecord(n.inputs, n.z, n.a, n.da, n.dz) for n in network.layers),
        loss=step.objective.batch_loss(network.output.z, network.output.a, step.y),
        gradients=model.gradients,
        new_parameters=step.parameters - change,
        update=replace(update, memory=memory),
    )
