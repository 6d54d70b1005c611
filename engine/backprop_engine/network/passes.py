"""The forward and the backward pass. Every number that the product shows comes from here."""

from collections.abc import Sequence

from backprop_engine.arrays import Array
from backprop_engine.network.layer import Layer
from backprop_engine.network.objective import Objective
from backprop_engine.network.rules import Rules
from backprop_engine.network.shape import Shape


class Network:
    """The layers, sized for batches of `rows` rows, over flat parameters and gradients."""

    def __init__(
        self,
        shape: Shape,
        objective: Objective,
        rules: Sequence[Rules],
        parameters: Array,
        gradients: Array,
        rows: int,
    ) -> None:
        self.objective = objective
        self.layers: list[Layer] = []
        for layer_shape in shape.layers:
            below = self.layers[-1] if self.layers else None
            self.layers.append(Layer(layer_shape, parameters, gradients, rows, below))
        self.output = self.layers[-1]
        self._upwards = list(zip(self.layers, rules, strict=True))
        self._downwards = self._upwards[::-1]
        self._error_scale = objective.share(rows, shape.widths[-1]) * rules[-1].error_factor(rows)
        self._net_slope = objective.loss.net_slope if rules[-1].has_true_slopes else None

    def forward(self, x: Array) -> None:
        """From the inputs up: z = inputs · W + b, then a = f(z)."""
        self.layers[0].inputs = x
        for layer, rules in self._upwards:
            rules.net_input(layer)
            layer.activation.apply(layer.z, layer.a)

    def backward(self, y: Array) -> None:
        """From the loss down, the chain rule one layer at a time.

        dz = da × f′(z)        rows × units     through the activation
        dW = inputsᵀ · dz      inputs × units   to the weights
        da = dz · Wᵀ           rows × inputs    to the layer below
        """
        l1, l2 = self.objective.l1, self.objective.l2
        for layer, rules in self._downwards:
            if layer is self.output and self._net_slope:
                # The long way would divide by a probability that may have rounded to 0.
                self._net_slope(layer.a, y, layer.dz)
                if self._error_scale != 1:
                    layer.dz *= self._error_scale
            else:
                if layer is self.output:
                    self.start_from_loss(y)
                z, a = rules.slope_point(layer)
                rules.through_activation(layer.activation, z, a, layer.da, layer.dz)

            rules.gradients(layer, rules.gradient_inputs(layer))
            if l1 or l2:
                layer.weight_gradients += rules.penalty_slope(layer.weights, l1, l2)
            if layer.below:
                layer.dz.dot(rules.back_weights(layer), layer.below.da)

    def start_from_loss(self, y: Array) -> None:
        """The output's da: the loss's slope, times each term's share of the step's loss."""
        layer, rules = self._downwards[0]
        rules.loss_slope(self.objective.loss, layer, y)
        if self._error_scale != 1:
            layer.da *= self._error_scale
