"""Tools: what grounds a critique in something other than a model."""
