"""The training loop behind `pipeline run train`. Go chooses the settings and feeds it ready tensors."""
