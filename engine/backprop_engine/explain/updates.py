"""A parameter's update, with the optimizer's workings."""

from backprop_engine.explain.formulas import Equation, Formula, Symbol, Value, constant
from backprop_engine.explain.worked import Worked
from backprop_engine.network.quantity import Quantity

_SYMBOLS = {
    "momentum": Symbol("μ", r"\mu"),
    "beta1": Symbol("β1", r"\beta_1"),
    "beta2": Symbol("β2", r"\beta_2"),
    "epsilon": Symbol("ε", r"\epsilon"),
}


def update(work: Worked, parameter: Quantity) -> list[Equation]:
    """The optimizer's workings, and last the new value."""
    step, new = work.step, work.value(parameter.new)
    optimizer, index = step.update.optimizer, work.shape.index(parameter)
    values = {"w": work.precise(work.value(parameter)), "g": work.value(parameter.derivative)}
    if not parameter.source and work.shape.layer(parameter.layer).bias == "frozen":
        return [Equation(new, Formula("{w}", values), "This bias is frozen: it stays as it is.")]
    symbols = {**_SYMBOLS, "rate": work.names.fixed("rate")}
    values |= {
        name: Value(symbols[name], knob) for name, knob in step.update.knobs._asdict().items()
    }
    values["t"] = constant(step.update.count)._replace(symbol=Symbol("t", "t"))
    equations = []
    for working in optimizer.workings:
        name = working.name
        if working.compute:
            result = working.compute({slot: value.number for slot, value in values.items()})
        else:
            kept = optimizer.remembers.index(name)
            result = float(step.update.memory[kept, index])
            old = Symbol(f"old {name}", rf"{name}_{{\text{{old}}}}")
            values[f"old_{name}"] = Value(old, float(step.update.old_memory[kept, index]))
        latex = rf"\hat{{{name[0]}}}" if name.endswith("_hat") else name
        values[name] = Value(Symbol(name, latex), result)
        equations.append(Equation(values[name], Formula(working.formula, values), working.about))
    about = f"The update: {optimizer.name} {optimizer.about}."
    return [*equations, Equation(new, Formula(optimizer.formula, values), about)]
