"""Fits a U-Net's weights with PyTorch, which applying them does not need."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn import functional

from neuroct.numerics.sparse_cells import SparseLevel, sparse_levels
from neuroct.numerics.unet import DenseLevel, Level, unet

WARM_UP_STEPS, REPORT_STEPS = 60, 200

Parameters = dict[str, torch.Tensor]


class Widths(NamedTuple):
    """Numbers of channels."""

    inputs: int
    fine: int
    middle: int
    coarse: int
    hidden: int
    outputs: int


def first_parameters(widths: Widths, logit: float) -> Parameters:
    """Random but seeded. Every output starts near `logit`."""
    inputs, fine, middle, coarse, hidden, outputs = widths
    shapes = {
        "fine_in": (27 * inputs, fine),
        "middle_down": (8 * fine, middle),
        "coarse_down": (8 * middle, coarse),
        **dict.fromkeys(("middle_in", "middle_1", "middle_2"), (27 * middle, middle)),
        **dict.fromkeys(("coarse_1", "coarse_2", "coarse_3"), (27 * coarse, coarse)),
        "middle_up": (coarse, 8 * middle),
        "fine_up": (middle, 8 * fine),
        "fine_out": (27 * fine, fine),
        "hidden": (fine, hidden),
        "skip": (inputs, hidden),
        "logits": (hidden, outputs),
    }
    torch.manual_seed(0)
    parameters = {name: torch.randn(shape) * shape[0] ** -0.5 * 0.7 for name, shape in shapes.items()}
    parameters |= {f"{name}_bias": torch.zeros(shape[1]) for name, shape in shapes.items()}
    parameters["logits_bias"] += logit
    return {name: value.requires_grad_() for name, value in parameters.items()}


def fit(parameters: Parameters, losses: Iterator[torch.Tensor], steps: int, learning_rate: float) -> None:
    """Changes the parameters in place. The rate rises, holds, and falls to nothing over the last two thirds."""
    hidden = [name for name, value in parameters.items() if value.ndim == 2 and name != "logits"]
    optimisers = (
        torch.optim.Muon(
            [parameters[name] for name in hidden], weight_decay=0.02, momentum=0.9, adjust_lr_fn="match_rms_adamw"
        ),
        torch.optim.Adam([value for name, value in parameters.items() if name not in hidden], betas=(0.9, 0.99)),
    )
    history = []
    for step, loss in zip(range(steps), losses, strict=False):
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters.values(), 3.0)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = learning_rate * min(
                (step + 1) / WARM_UP_STEPS, 1, 1.5 * (1 - step / steps)
            )
            optimiser.step()
            optimiser.zero_grad()
        history.append(loss.item())
        if len(history) % REPORT_STEPS == 0:
            print(f"step {step + 1} of {steps}: loss {np.mean(history[-REPORT_STEPS:]):.4f}", flush=True)


def save(parameters: Parameters, path: Path) -> None:
    np.savez(path, **{name: value.detach().half().numpy() for name, value in parameters.items()})


def dense_logits(cells: np.ndarray, parameters: Parameters) -> torch.Tensor:
    return _logits(cells, parameters, [_DenseLevel()] * 3)


def sparse_logits(cells: np.ndarray, indices: np.ndarray, parameters: Parameters) -> torch.Tensor:
    levels = [_SparseLevel.padded(level) for level in sparse_levels(indices)]
    return _logits(_padded(cells, 0), parameters, levels)[: len(cells)]


def _padded(table: np.ndarray, value: int) -> np.ndarray:
    """PyTorch compiles a product anew for each number of rows, which takes longer than the product. So few occur."""
    step = max(2 ** len(table).bit_length() // 8, 32)
    return np.concatenate([table, np.full((step - len(table) % step, *table.shape[1:]), value, table.dtype)])


def _logits(cells: np.ndarray, parameters: Parameters, levels: Sequence[Level]) -> torch.Tensor:
    weights = {name: value.bfloat16() for name, value in parameters.items()}
    return unet(torch.from_numpy(cells).bfloat16(), weights, levels).float()


class _DenseLevel(DenseLevel):
    def convolved(self, values: Any, matrix: Any) -> Any:
        kernel = matrix.reshape(3, 3, 3, values.shape[-1], -1).permute(4, 3, 0, 1, 2)
        image, ones = values[None].permute(0, 4, 1, 2, 3), (1, 1, 1)
        return torch.mkldnn_convolution(image, kernel, None, ones, ones, ones, 1).permute(0, 2, 3, 4, 1).squeeze(0)


class _SparseLevel(SparseLevel):
    @staticmethod
    def padded(level: SparseLevel) -> "_SparseLevel":
        """With spare cells that touch no others."""
        count, parts = len(level.slots), _padded(level.parts, 0)
        slots, neighbours = _padded(level.slots, parts.size - 1), _padded(level.neighbours, count)
        return _SparseLevel(np.where(neighbours == count, len(slots), neighbours), parts, slots)

    def convolved(self, values: Any, matrix: Any) -> Any:
        return _SparseConvolution.apply(values, matrix, self.neighbours)

    def packed(self, values: Any) -> Any:
        slots = values.new_zeros(self.parts.size, values.shape[1])
        return slots.index_copy_(0, torch.from_numpy(self.slots), values).reshape(len(self.parts), -1)

    def unpacked(self, cells: Any) -> Any:
        return cells.reshape(8 * len(cells), -1).index_select(0, torch.from_numpy(self.slots))


class _SparseConvolution(torch.autograd.Function):
    """Neighbourhood is mutual, so the gradient too can be gathered, which is much faster than scattering it."""

    @staticmethod
    def forward(context: Any, values: Any, matrix: Any, neighbours: np.ndarray) -> Any:
        context.save_for_backward(values, matrix)
        context.neighbours = neighbours
        return _gathered(values, neighbours) @ matrix

    @staticmethod
    def backward(context: Any, gradient: Any) -> tuple[Any, Any, None]:
        values, matrix = context.saved_tensors
        around, channels = _gathered(gradient, context.neighbours), values.shape[1]
        mirrored = matrix.reshape(27, channels, -1).flip(0).transpose(1, 2).reshape(-1, channels)
        of_matrix = (values.T @ around).reshape(channels, 27, -1).flip(1).transpose(0, 1).reshape(matrix.shape)
        return around @ mirrored if context.needs_input_grad[0] else None, of_matrix, None


def _gathered(values: Any, neighbours: np.ndarray) -> Any:
    padded = functional.pad(values, (0, 0, 0, 1))
    return padded.index_select(0, torch.from_numpy(neighbours.ravel())).reshape(len(values), -1)
