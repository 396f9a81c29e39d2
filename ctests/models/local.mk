## Register models and a fake kernel.
