"""Run the encoder in the quickest arithmetic that this machine has."""

import numpy as np
import torch
from torch import Tensor, nn

from udlite.kernels.vectors import FIXED_ONE
from udlite.nn.dense import WIDTH_STEP, Dense

DEVICE = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
HAS_BFLOAT16 = DEVICE.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
# With rows of this length and at most so many inputs, no sum can leave int32 (Cauchy-Schwarz).
ROW_LENGTH, MOST_INPUTS = 32_000, 4096


def mixed_precision() -> torch.autocast:
    """For the network's products; its weights and losses stay float32."""
    return torch.autocast("cpu", torch.bfloat16, enabled=HAS_BFLOAT16)


def speed_up(model: nn.Module) -> nn.Module:
    """On a GPU; else in bfloat16 where the processor multiplies that; else in 16-bit integers."""
    if DEVICE.type != "cpu":
        return model.to(DEVICE)
    if HAS_BFLOAT16:
        return model.to(torch.bfloat16)
    for parent in list(model.modules()):
        for name, layer in parent.named_children():
            if isinstance(layer, nn.Linear) and IntegerLinear.fits(layer):
                setattr(parent, name, IntegerLinear(layer))
    return model


class IntegerLinear(nn.Module):
    """A layer on udlite's own matrix kernel, which is quicker than float32 and nearly as exact.

    torch's 8-bit layers are no quicker, and an encoder's few huge activations ruin them.
    """

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        affine = np.outer([FIXED_ONE, 0], np.ones(layer.out_features)).astype(np.float32)
        self._dense = Dense(layer.weight.detach().float().numpy().T, affine).quantize()
        self._bias = layer.bias.detach().float()

    @staticmethod
    def fits(layer: nn.Linear) -> bool:
        is_tiled = layer.out_features % WIDTH_STEP == 0 and layer.in_features % 2 == 0
        return is_tiled and layer.in_features <= MOST_INPUTS and layer.bias is not None

    def forward(self, x: Tensor) -> Tensor:
        rows = x.reshape(-1, x.shape[-1])
        steps = rows.norm(dim=1, keepdim=True).clamp(min=1e-6) / ROW_LENGTH
        sums = torch.from_numpy(self._dense((rows / steps).round_().to(torch.int16).numpy()))
        return torch.addcmul(self._bias, sums, steps, out=sums).view(*x.shape[:-1], -1)
