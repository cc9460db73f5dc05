"""Downloads one Hugging Face model. It runs as a child process, because huggingface_hub cannot be interrupted.

Usage: hub_download.py ORG/REPO FOLDER config|all. The files go to FOLDER/files, and their total size to FOLDER/size.
It prints the format of the weights.
"""

import re
import sys
from collections.abc import Collection
from pathlib import Path

import huggingface_hub


def wanted(names: Collection[str]) -> list[str]:
    """The safetensors weights with their tokenizer, or else the one GGUF file of the right quantization."""
    top = [name for name in names if "/" not in name]
    if weights := [name for name in top if re.fullmatch(r"model.*\.safetensors", name)]:
        return weights + [name for name in top if name.endswith((".json", ".jinja")) or name == "tokenizer.model"]
    whole = [name for name in top if name.endswith(".gguf") and not re.search(r"mmproj|-\d+-of-\d+", name)]
    return whole if len(whole) == 1 else [name for name in whole if "q4_k_m" in name.lower()][:1]


def download(repository: str, folder: Path, part: str) -> None:
    info = huggingface_hub.model_info(repository, files_metadata=True)
    sizes = {file.rfilename: file.size or 0 for file in info.siblings or ()}
    names = wanted(sizes)
    if not names:
        sys.exit("It has neither safetensors weights nor a Q4_K_M GGUF file.")
    (folder / "size").write_text(str(sum(sizes[name] for name in names)))
    for name in names:
        if part == "all" or name == "config.json":
            huggingface_hub.hf_hub_download(repository, name, revision=info.sha, local_dir=folder / "files")
    print(names[0].rpartition(".")[2])


if __name__ == "__main__":
    try:
        download(sys.argv[1], Path(sys.argv[2]), sys.argv[3])
    except Exception as error:
        sys.exit(" ".join(str(error).split()) or type(error).__name__)
