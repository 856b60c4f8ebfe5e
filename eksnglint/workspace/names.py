"""What a file's name says it is."""

CONFIGURATION_SUFFIXES = (".tf", ".tofu", ".tf.json", ".tofu.json")
HCL_SUFFIXES = (".tf", ".tofu", ".tfvars", ".hcl")
VARIABLE_SUFFIXES = (".tfvars", ".tfvars.json")
YAML_SUFFIXES = (".yaml", ".yml", ".YAML", ".YML")
TERRAGRUNT = "terragrunt.hcl"
CHART = "Chart.yaml"
KUSTOMIZATIONS = ("kustomization.yaml", "kustomization.yml", "Kustomization")


def is_configuration(name: str) -> bool:
    """Whether Terraform loads this file. It skips hidden files, which editors leave behind."""
    return name.endswith(CONFIGURATION_SUFFIXES) and not name.startswith(".")


def is_auto_loaded(name: str) -> bool:
    stem = name.removesuffix(".json")
    return stem == "terraform.tfvars" or stem.endswith(".auto.tfvars")
