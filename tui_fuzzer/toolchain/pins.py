"""The versions that are fetched, with their checksums and download sizes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class NpmPackage:
    name: str
    version: str
    integrity: str | None = None
    """Without one, npm still checks the download against the registry's checksum."""
    size: int | None = None

    def __str__(self) -> str:
        return f"{self.name}@{self.version}"


FORGE_VERSION = "1.7.1"
OLDEST_FORGE = "1.4.4"
FORGE_BYTES = 33_000_000
FORGE_INTEGRITY = {
    "linux-amd64": "sha512-/HQddyTanVOJKgvilmZrf8VOf7mhvwrWb59W73w5W5flX7b6zNh9CR6hKZzJwiRRi5Sxk/JOFEYIeKsQx7Teqg==",
    "linux-arm64": "sha512-jt+6H8AWHauP8kP+miMKJkMjC6UCHm6NRjO5D+5ca416o6iJGPURNs+Nlb0WWnb1gaCj7sXUZqpxH73Ub+YBWg==",
    "darwin-amd64": "sha512-0P18bZyXiCJ5YJMQ+FgOE3WToqt7qBp8eyeBWFAIHX79hwN8RWtvdBWJ6ZcYH14lWZVuN8oYi8Wkth/t3jAa8g==",
    "darwin-arm64": "sha512-PwvdcKxniBoIic163Gw8t7rIOfE8ZfV2mCM2WOXnGdsUbCJRvkqCWq4qidkUORbibhfiRTyw3991hMFL8/qEfw==",
}

SOLC_VERSION = "0.8.30"
SOLC_BYTES = 3_500_000
SOLC_INTEGRITY = {
    SOLC_VERSION: "sha512-9Srk/gndtBmoUbg4CE6ypAzPQlElv8ntbnl6SigUBAzgXKn35v87sj04uZeoZWjtDkdzT0qKFcIo/wl63UMxdw=="
}
SOLC_RELEASES = [
    f"0.{minor}.{patch}" for minor, last in {5: 17, 6: 12, 7: 6, 8: 39}.items() for patch in range(last + 1)
]

OLDEST_NODE = "18.0.0"
NODE_SPEC = "nodejs ==24.9.0"
NODE_BYTES = 50_000_000

BUBBLEWRAP_SPEC = "bubblewrap ==0.11.1"
BUBBLEWRAP_BYTES = 2_000_000

# On Apple silicon the "cpu" build is the one that uses Metal.
OLLAMA_SPEC = "ollama ==0.24.0 cpu*"
OLLAMA_CUDA_SPEC = "ollama ==0.24.0 cuda*"
OLLAMA_BYTES = 24_000_000

MODEL_BYTES = {
    "qwen2.5-coder:7b": 4_700_000_000,
    "hf:HuggingFaceTB/SmolLM2-1.7B-Instruct": 3_430_000_000,
    "hf:HuggingFaceTB/SmolLM2-135M-Instruct": 273_000_000,
}
