"""The lesson `moons` as a whole script in scikit-learn."""

from sklearn.datasets import make_moons
from sklearn.neural_network import MLPClassifier

x, y = make_moons(100, random_state=0)
model = MLPClassifier(
    [128] * 4,
    solver="sgd",
    alpha=0,
    momentum=0,
    nesterovs_momentum=False,
    learning_rate_init=0.001,
    batch_size=1,
    shuffle=False,
    max_iter=100,
    n_iter_no_change=100,
    random_state=0,
).fit(x, y)
print(model.loss_curve_, model.score(x, y))
