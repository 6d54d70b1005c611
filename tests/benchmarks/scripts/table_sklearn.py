"""What one would write instead of `train TABLE --hidden 16 --epochs 5`."""

import sys
import warnings

import pandas as pd
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

warnings.simplefilter("ignore")
table = pd.read_csv(sys.argv[1])
y = table.pop("y")
x, test_x, y, test_y = train_test_split(table, y, test_size=0.2, stratify=y, random_state=0)
network = MLPClassifier([16], "tanh", batch_size=32, max_iter=5, random_state=0)
print(make_pipeline(StandardScaler(), network).fit(x, y).score(test_x, test_y))
