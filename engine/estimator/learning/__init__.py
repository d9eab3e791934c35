"""Everything that needs torch: the networks as they are trained, their losses and their optimisers."""
