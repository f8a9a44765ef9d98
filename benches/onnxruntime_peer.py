"""Times onnxruntime on the networks that benches/features.rs times: one thread, one 224 px image.

Needs: pip install torch timm transformers onnx onnxruntime
"""

import io
import statistics
import time
from typing import Any

import onnxruntime
import timm
import torch
import transformers

RUNS = 31


def report(name: str, network: Any) -> None:
    image, graph = torch.rand(1, 3, 224, 224), io.BytesIO()
    torch.onnx.export(network.eval(), (image,), graph, input_names=["x"], dynamo=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(graph.getvalue(), options)
    times = []
    for _ in range(RUNS):
        started = time.perf_counter()
        session.run(None, {"x": image.numpy()})
        times.append((time.perf_counter() - started) * 1e3)
    median = statistics.median(times)
    print(f"{name:9} median {median:6.1f} ms, fastest {min(times):6.1f} ms")


def main() -> None:
    print("onnxruntime", onnxruntime.__version__)
    resnet = "hf-hub:timm/resnet18.a1_in1k"
    report("resnet18", timm.create_model(resnet, pretrained=True, num_classes=0))
    report("dinov2", transformers.Dinov2Model.from_pretrained("facebook/dinov2-small"))
    siglip = "google/siglip-base-patch16-224"
    report("siglip", transformers.SiglipVisionModel.from_pretrained(siglip))


if __name__ == "__main__":
    main()
