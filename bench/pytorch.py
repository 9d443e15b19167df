"""Peers that need PyTorch: piq's FSIM, and a step of training the same coder."""

import piq
import torch
from torch.nn import functional


def fsim(image, reference):
    first, second = (torch.tensor(a)[None, None].float() for a in (image, reference))
    return float(piq.fsim(first, second, data_range=255, chromatic=False))


def training_step(recipe, scale):
    """A function that takes one step of Adam. Unlike ours, it does not draw and degrade its crops."""
    coder, crops, side = recipe.unrolled, recipe.descent.crops, recipe.descent.side

    def convolution(inputs, outputs, bias=False):
        return torch.nn.Conv2d(inputs, outputs, 3, padding=1, bias=bias)

    first, last = convolution(1, coder.features), convolution(coder.codes, scale**2)
    analysis = [convolution(coder.features, coder.codes, True) for _ in range(coder.steps)]
    synthesis = [convolution(coder.codes, coder.features) for _ in range(coder.steps - 1)]
    layers = torch.nn.ModuleList([first, last, *analysis, *synthesis]).to(memory_format=torch.channels_last)
    optimiser = torch.optim.Adam(layers.parameters(), 1e-4, fused=True)
    low, wanted = torch.rand(crops, 1, side, side), torch.rand(crops, 1, scale * side, scale * side)

    def step():
        features = first(low)
        codes = analysis[0](features).relu()
        for analyse, synthesise in zip(analysis[1:], synthesis, strict=True):
            codes = (codes + analyse(features - synthesise(codes))).relu()
        error = functional.pixel_shuffle(last(codes), scale) - wanted
        optimiser.zero_grad()
        (error.square().mean((1, 2, 3)) + 1e-5).sqrt().mean().backward()
        optimiser.step()

    return step
