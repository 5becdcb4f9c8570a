"""Classifies a photograph with ResNet-18, from uint8 pixels, and compares the result with PyTorch.

Needs timm, onnx and scikit-image, and downloads the weights on first use.
"""

# mypy: disable-error-code="import-not-found"

import argparse
import sys
import tempfile
import warnings

import numpy as np
import phi_kernels
import skimage.data
import timm
import torch
from PIL import Image, ImageOps
from timm.data import ImageNetInfo
from torchvision.transforms.functional import normalize, to_tensor

SIZE = 224


class ChannelsLast(torch.nn.Sequential):
    """Takes NHWC, as photographs are stored, so that no step has to change the layout."""

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        scores: torch.Tensor = self[0](pixels.permute(0, 3, 1, 2))
        return scores


def convert(network: torch.nn.Module) -> phi_kernels.Model:
    example = (torch.zeros(1, SIZE, SIZE, 3),)
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        path = f"{folder}/network.onnx"
        torch.onnx.export(ChannelsLast(network), example, path, input_names=["x"], dynamo=False)
        return phi_kernels.Model(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image", nargs="?", help="any picture; scikit-image's cat if left out")
    path = parser.parse_args().image
    picture = Image.open(path) if path else Image.fromarray(skimage.data.chelsea())
    picture = ImageOps.fit(ImageOps.exif_transpose(picture).convert("RGB"), (SIZE, SIZE))

    network = timm.create_model("hf_hub:timm/resnet18.a1_in1k", pretrained=True).eval()
    mean, std = (np.array(network.pretrained_cfg[key]) for key in ("mean", "std"))
    model = convert(network)

    pixels = np.asarray(picture)[np.newaxis]
    x = phi_kernels.transform(
        pixels, "NHWC", "NHWC", dtype="float32", alpha=1 / (255 * std), shift=-mean / std
    )
    scores = model.run({"x": x})[0][0]

    odds = np.exp(scores - scores.max())
    for index in np.argsort(-scores)[:3]:
        print(f"{odds[index] / odds.sum():6.1%}  {ImageNetInfo().index_to_description(index)}")
    print(model.explain().splitlines()[-1])

    with torch.no_grad():
        expected = network.eval()(normalize(to_tensor(picture), mean, std)[None])[0].numpy()
    error = np.linalg.norm(scores - expected) / np.linalg.norm(expected)
    print(f"relative difference from PyTorch: {error:.1e}")
    sys.exit(0 if error < 1e-4 else 1)


if __name__ == "__main__":
    main()
