"""Two networks trained from nothing: that of the paper on ship recognition and retrieval, and a plain CNN.

The paper gives neither widths, batch, optimiser, threshold, filter size nor edge detector, so those are ours.
"""

import time

import cv2
import numpy as np
import torch
from torch import nn

RATE, DECAY, BATCH = 0.002, 0.0003, 32
STEPS = (100, 250, 500, 1000, 2000)


def edges(picture):
    grey = cv2.cvtColor(cv2.resize(picture, (400, 400)), cv2.COLOR_RGB2GRAY)
    _, binary = cv2.threshold(grey, 0, 255, cv2.THRESH_OTSU)
    return cv2.Canny(cv2.blur(binary, (5, 5)), 100, 200).ravel()


def three_hidden_layers(classes):
    hidden = [nn.Linear(400 * 400, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU()]
    return nn.Sequential(*hidden, nn.Linear(64, classes))


def shrunk(picture):
    return cv2.resize(picture, (64, 64), interpolation=cv2.INTER_AREA).transpose(2, 0, 1)


def plain_cnn(classes):
    layers = [
        layer
        for before, after in [(3, 16), (16, 32), (32, 64), (64, 128)]
        for layer in (nn.Conv2d(before, after, 3, 2, 1), nn.BatchNorm2d(after), nn.ReLU())
    ]
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(128 * 4 * 4, classes))


def train_and_test(title, prepare, make_network, pictures, labels, taught):
    torch.manual_seed(0)
    torch.set_flush_denormal(True)  # the moments of pixels that are never an edge would slow every step
    started = time.process_time()
    inputs, targets = torch.tensor(np.array([prepare(each) for each in pictures])), torch.tensor(labels)
    preparing_ms = (time.process_time() - started) / len(pictures) * 1000
    network, rows, accuracies = make_network(labels.max() + 1), torch.tensor(np.flatnonzero(taught)), {}
    optimiser = torch.optim.Adam(network.parameters(), RATE, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: 1 / (1 + DECAY * step))
    for step in range(1, STEPS[-1] + 1):
        batch = rows[torch.randint(len(rows), (BATCH,))]
        optimiser.zero_grad()
        nn.functional.cross_entropy(network.train()(inputs[batch] / 255), targets[batch]).backward()
        optimiser.step()
        schedule.step()
        if step in STEPS:
            tested = time.process_time()
            with torch.no_grad():
                named = network.eval()(inputs[~taught] / 255).argmax(1)
            accuracies[step] = f"{(named == targets[~taught]).float().mean():.1%}"
    naming_ms = preparing_ms + (time.process_time() - tested) / len(named) * 1000
    print(f"{title}: by step {accuracies}; {tested - started:.0f} CPU s to train, {naming_ms:.1f} ms a picture")
