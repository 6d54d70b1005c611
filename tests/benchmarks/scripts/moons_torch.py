"""The lesson `moons` as a whole script in PyTorch. Its points need no other library."""

from itertools import pairwise

import torch
from torch import nn

torch.set_default_dtype(torch.float64)
angle = torch.linspace(0, torch.pi, 50)
arc = torch.stack([angle.cos(), angle.sin()], 1)
order = torch.randperm(100)
x, y = torch.cat([arc, torch.tensor([1, 0.5]) - arc])[order], order // 50

sizes = pairwise([2, 128, 128, 128, 128, 2])
model = nn.Sequential(*[each for size in sizes for each in (nn.Linear(*size), nn.ReLU())][:-1])
optimizer = torch.optim.SGD(model.parameters(), lr=0.001)
loss = nn.CrossEntropyLoss()
for _ in range(100):
    for inputs, target in zip(x.split(1), y.split(1), strict=True):
        optimizer.zero_grad()
        loss(model(inputs), target).backward()
        optimizer.step()
    with torch.no_grad():
        z = model(x)
        print(loss(z, y).item(), (z.argmax(1) == y).double().mean().item())
