"""The quickest arithmetic that this machine has."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from udlite.kernels.arrays import Floats, aligned
from udlite.kernels.jit import kernel
from udlite.kernels.vectors import LANES, load, store
from udlite.nn.dense import WIDTH_STEP, Dense, Rows, set_row

DEVICE = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
HAS_BFLOAT16 = DEVICE.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
SAMPLE_SHAPE, COMMON_SUBWORDS = (16, 24), 3000  # random input that shows each layer's ranges


def mixed_precision() -> torch.autocast:
    """For the network's products; its weights and losses stay float32."""
    return torch.autocast("cpu", torch.bfloat16, enabled=HAS_BFLOAT16)


@torch.no_grad()
def speed_up(encoder: nn.Module, tokenizer: Any) -> nn.Module:
    """On a GPU; else in bfloat16 where the processor has tiles for it; else in bytes."""
    if DEVICE.type != "cpu":
        return encoder.to(DEVICE)
    if HAS_BFLOAT16 and torch.cpu._is_amx_tile_supported():
        return encoder.to(torch.bfloat16)
    inputs: dict[nn.Module, Tensor] = {}
    hooks = [
        layer.register_forward_pre_hook(lambda own, given: inputs.update({own: given[0]}))
        for layer in encoder.modules()
        if isinstance(layer, nn.Linear)
        and not any(size % WIDTH_STEP for size in layer.weight.shape)
    ]
    ids = np.random.default_rng(0).integers(min(len(tokenizer), COMMON_SUBWORDS), size=SAMPLE_SHAPE)
    ids[:, 0], ids[:, -1] = tokenizer.cls_token_id, tokenizer.sep_token_id
    encoder(input_ids=torch.from_numpy(ids))
    for hook in hooks:
        hook.remove()
    for parent in list(encoder.modules()):
        for name, layer in parent.named_children():
            if isinstance(layer, nn.Linear) and layer in inputs:
                setattr(parent, name, ByteLinear(layer, inputs[layer].flatten(0, -2).numpy()))
    return encoder


class ByteLinear(nn.Module):
    """A layer on udlite's own matrix kernel.

    A few of an encoder's channels are huge, and would ruin the others in eight bits. So each is
    centred, and half of its range is moved into the weights (SmoothQuant; Xiao et al., 2023).
    """

    def __init__(self, layer: nn.Linear, sample: Floats) -> None:
        super().__init__()
        weights, means = layer.weight.numpy().T, sample.mean(0)
        ranges = np.abs(sample - means).max(0) + 3 * sample.std(0).mean()
        scales = np.sqrt((ranges + 1e-6) / (np.abs(weights).max(1) + 1e-6))
        bias = means @ weights + (0 if layer.bias is None else layer.bias.numpy())
        self._smoothing = np.stack((means, 1 / scales))
        self._dense = Dense.of(weights * scales[:, None], bias)

    def forward(self, x: Tensor) -> Tensor:
        values = x.flatten(0, -2).contiguous().numpy()
        rows = Rows(aligned(values.shape, np.uint8), np.empty(len(values), np.float32))
        _round(values, self._smoothing, np.empty_like(values[:1]), rows)
        return torch.from_numpy(self._dense(rows)).unflatten(0, x.shape[:-1])


@kernel
def _round(values: Floats, smoothing: Floats, scratch: Floats, out: Rows) -> None:
    for row in range(len(values)):
        for column in range(0, values.shape[1], LANES):
            centred = load(values, row, column) - load(smoothing, 0, column)
            store(scratch, 0, column, centred * load(smoothing, 1, column))
        set_row(out, row, scratch, 0)
