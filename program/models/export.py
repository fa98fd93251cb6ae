"""One stage of preparing the embedded model. Each runs in a process of its own, which gives its memory back."""

import os
import shutil
import sys
import threading
from pathlib import Path

from knowledge.hub import model_folder
from signatures.errors import LessonproofError

GROUP = 128


def download(model: str, scratch: Path) -> None:
    model_folder(model)


def convert(model: str, scratch: Path) -> None:
    from optimum.exporters.openvino import main_export
    from optimum.intel import OVConfig

    # A quantization config keeps the exporter from compressing large models to 8 bits on its own.
    config = OVConfig(quantization_config={"bits": 4})
    main_export(
        str(model_folder(model)),
        scratch / "full",
        task="text-generation-with-past",
        library_name="transformers",
        ov_config=config,
        convert_tokenizer=True,
    )


def compress(model: str, scratch: Path) -> None:
    import nncf
    import openvino

    full, small = scratch / "full", scratch / "model"
    shutil.copytree(full, small, ignore=shutil.ignore_patterns("openvino_model.*"))
    compressed = nncf.compress_weights(
        openvino.Core().read_model(full / "openvino_model.xml"),
        mode=nncf.CompressWeightsMode.INT4_SYM,
        group_size=GROUP,
        ratio=1.0,
        # The layers of some small models are not a multiple of the group.
        advanced_parameters=nncf.AdvancedCompressionParameters(
            group_size_fallback_mode=nncf.GroupSizeFallbackMode.ADJUST
        ),
    )
    openvino.save_model(compressed, small / "openvino_model.xml", compress_to_fp16=False)


def end_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


def main(stage: str, model: str, scratch: str) -> None:
    os.dup2(2, 1)
    threading.Thread(target=end_with_parent, daemon=True).start()
    try:
        {"download": download, "convert": convert, "compress": compress}[stage](model, Path(scratch))
    except LessonproofError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
