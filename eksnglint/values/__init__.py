"""Values with origins and unknowns, whether they come from HCL, YAML or JSON."""
