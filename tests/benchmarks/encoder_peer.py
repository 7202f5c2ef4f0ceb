"""The peer: the same models in PyTorch, run by an interpreter that has it. Nothing of Slidekin's.

    python -m venv ../peers && ../peers/bin/pip install torch transformers timm pillow lazyslide
    ../peers/bin/python tests/benchmarks/encoder_peer.py rate facebook/dinov2-small FOLDER

From another benchmark, `run_peer(python, "rate", model, folder)` returns what that prints.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

BATCH = 16


def run_peer(python, *arguments):
    command = [str(python), __file__, *map(str, arguments)]
    environment = os.environ | {"HF_HUB_DISABLE_TELEMETRY": "1", "TRANSFORMERS_VERBOSITY": "error"}
    done = subprocess.run(command, stdout=subprocess.PIPE, check=True, env=environment)
    return json.loads(done.stdout.splitlines()[-1])


def rate(model, folder):
    """Images a second in float32 batches on every core: from the files, and for the model alone."""
    import torch
    from PIL import Image
    from transformers import AutoImageProcessor, AutoModel

    torch.set_num_threads(os.cpu_count())
    torch.set_grad_enabled(False)
    network, processor = AutoModel.from_pretrained(model), AutoImageProcessor.from_pretrained(model)
    files = sorted(path for path in Path(folder).rglob("*") if path.is_file())
    network(torch.zeros(BATCH, 3, 224, 224))
    start, in_model = time.perf_counter(), 0
    for first in range(0, len(files), BATCH):
        pictures = [Image.open(path).convert("RGB") for path in files[first : first + BATCH]]
        batch = processor(pictures, return_tensors="pt")
        decoded = time.perf_counter()
        network(**batch)
        in_model += time.perf_counter() - decoded
    return {"files": len(files) / (time.perf_counter() - start), "bare": len(files) / in_model}


def slide_rate(model, path, most):
    """Tiles a second through LazySlide, reading included, but not finding tissue or starting up."""
    import lazyslide
    import torch
    from torchvision.transforms import v2
    from transformers import AutoModel

    torch.set_num_threads(os.cpu_count())
    network, slide = AutoModel.from_pretrained(model), lazyslide.open_wsi(path)
    lazyslide.pp.find_tissues(slide)
    lazyslide.pp.tile_tissues(slide, 224, mpp=0.5)
    slide.shapes["tiles"] = slide.shapes["tiles"].iloc[: int(most)]
    to_tensor = v2.Compose([v2.ToImage(), v2.ToDtype(torch.float32, scale=True)])

    def class_tokens(batch):
        return network(batch).pooler_output

    start = time.perf_counter()
    features = lazyslide.tl.feature_extraction(
        slide, class_tokens, transform=to_tensor, return_features=True
    )
    return len(features) / (time.perf_counter() - start)


def vectors(model, squares, target):
    """Save the two views of the squares in an .npy file, as pictures x parts x numbers."""
    import numpy as np
    import torch

    torch.set_grad_enabled(False)
    pixels = torch.from_numpy(np.load(squares)).permute(0, 3, 1, 2) / 255
    states, prefix = (_timm_states if "timm" in model else _transformers_states)(model, pixels)
    depth = len(states)
    blocks = [depth // 3, depth // 2, 2 * depth // 3]
    texture = torch.stack([states[block - 1][:, prefix:].mean(1) for block in blocks], 1)
    whole = torch.stack([states[-1][:, 0], states[-1][:, prefix:].mean(1)], 1)
    np.savez(target, texture=texture.numpy(), object=whole.numpy())
    return {}


def _normalised(pixels, mean, std):
    return (pixels - pixels.new_tensor(mean)[:, None, None]) / pixels.new_tensor(std)[:, None, None]


def _transformers_states(model, pixels):
    from transformers import AutoImageProcessor, AutoModel

    network, processor = AutoModel.from_pretrained(model), AutoImageProcessor.from_pretrained(model)
    pixels = _normalised(pixels, processor.image_mean, processor.image_std)
    states = network.float()(pixels, output_hidden_states=True).hidden_states[1:]
    prefix = 1 + getattr(network.config, "num_register_tokens", 0)
    return [network.layernorm(state) for state in states], prefix


def _timm_states(model, pixels):
    import timm
    import torch

    source = f"local-dir:{model}" if Path(model).is_dir() else f"hf-hub:{model}"
    network = timm.create_model(source, pretrained=True, dynamic_img_size=True).eval()
    pixels = _normalised(pixels, network.pretrained_cfg["mean"], network.pretrained_cfg["std"])
    _, parts = network.forward_intermediates(
        pixels, norm=True, return_prefix_tokens=True, output_fmt="NLC"
    )
    return [torch.cat([prefix, patches], 1) for patches, prefix in parts], network.num_prefix_tokens


def layouts(folder):
    """Save small models with random weights in the layouts whose real models are huge or gated."""
    import torch
    import transformers
    from timm import create_model
    from timm.models._hub import save_for_hf

    def shaken(network):
        """Fresh weights are so small that a wrongly wired layer would hardly show."""
        for parameter in network.parameters():
            parameter.data += torch.randn_like(parameter) * (0.02 if parameter.ndim == 4 else 0.1)
        return network

    torch.manual_seed(0)
    folder = Path(folder)
    shape = {"hidden_size": 96, "num_hidden_layers": 6, "num_attention_heads": 3}
    config = transformers.Dinov2WithRegistersConfig(
        **shape, image_size=518, patch_size=14, use_swiglu_ffn=True, layerscale_value=0.5
    )
    shaken(transformers.AutoModel.from_config(config)).bfloat16().save_pretrained(folder / "swiglu")
    transformers.BitImageProcessor().save_pretrained(folder / "swiglu")

    # The family of H-optimus and Virchow: SwiGLU, registers, layer scale.
    arguments = {"embed_dim": 96, "depth": 6, "num_heads": 3, "init_values": 0.5}
    network = shaken(create_model("vit_giant_patch14_reg4_dinov2", **arguments))
    (folder / "timm-swiglu").mkdir()
    save_for_hf(network, folder / "timm-swiglu", model_args=arguments, safe_serialization=True)
    return [str(folder / "swiglu"), str(folder / "timm-swiglu")]


if __name__ == "__main__":
    command = {job.__name__: job for job in (rate, slide_rate, vectors, layouts)}[sys.argv[1]]
    print(json.dumps(command(*sys.argv[2:])))
