"""Natural latents: their errors, the floor, the resampled and best latents, and samples."""
