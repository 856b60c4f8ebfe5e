"""Bounds on the work that one input may cause. docs/limits.md explains each."""

FILE_BYTES = 5_000_000
PLAN_BYTES = 500_000_000
NESTING_DEPTH = 100
MODULE_DEPTH = 20
EVALUATION_STEPS = 1_000_000
PREVIEW_STEPS = 100_000
VALUE_ITEMS = 200_000
STRING_CHARACTERS = 5_000_000
INSTANCES = 10_000
REGEX_SECONDS = 1.0
PYTHON_FRAMES = 4_000
SUBCHARTS = 500
RENDER_SECONDS = 20
RENDER_BYTES = 50_000_000  # Limits both the input and the output of Helm or Kustomize.
RENDER_MEMORY_BYTES = 4_000_000_000  # Limits address space, of which Go reserves about a quarter.
