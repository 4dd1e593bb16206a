"""The denoiser: its data, its recipe and its evaluation. docs/training.md describes them."""
