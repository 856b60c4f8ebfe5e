"""What each pattern of the schemas asks for, in words."""

from __future__ import annotations

from eksnglint.data.schemas import Field

_DURATION = "a duration in h, m and s"
_QUANTITY = ("a quantity", "500m, 100 or 64Gi")
_LABEL_KEY = (
    "a name of up to 63 letters, digits, '-', '_' and '.', after an optional domain and '/'",
    "example.com/team",
)
_LABEL_VALUE = (
    "made of letters, digits, '-', '_' and '.', with a letter or digit at each end",
    "batch-jobs",
)
# By the end of the field's path: a description, and an example.
FORMATS = {
    "ami": ("an AMI ID on a managed group", "ami-0123456789abcdef0"),
    "amiSelectorTerms.[].id": ("an AMI ID", "ami-0123456789abcdef0"),
    "attachPolicyARNs.[]": ("an ARN", "arn:aws:iam::aws:policy/AmazonEKSWorkerNodePolicy"),
    "capacityReservationSelectorTerms.[].id": ("a capacity reservation ID", "cr-0123456789abcdef0"),
    "consolidateAfter": (f"{_DURATION}, or Never", "5m"),
    "duration": ("a duration in h and m", "8h or 1h30m"),
    "evictionHard.*": ("a percentage or a quantity", "10% or 500Mi"),
    "evictionSoft.*": ("a percentage or a quantity", "10% or 500Mi"),
    "expireAfter": (f"{_DURATION}, or Never", "720h, which is 30 days"),
    "group": ("an API group with no version", "karpenter.k8s.aws"),
    "key": _LABEL_KEY,
    "kubeReserved.*": _QUANTITY,
    "labels.*": _LABEL_VALUE,
    "labels.<key>": _LABEL_KEY,
    "limits.*": _QUANTITY,
    "name": ("made of letters, digits and hyphens", "web-1"),
    "nodes": ("a number of nodes, or a percentage up to 100%", '"5" or 10%'),
    "outpostARN": ("the ARN of an Outpost", "arn:aws:outposts:REGION:ACCOUNT:outpost/ID"),
    "ownerID": ("a 12-digit account ID", '"111122223333"'),
    "placementGroupSelector.id": ("a placement group ID", "pg-0123456789abcdef0"),
    "requests.*": _QUANTITY,
    "schedule": ("a cron schedule of five fields, or a name such as @daily", "0 9 * * mon-fri"),
    "securityGroupSelectorTerms.[].id": ("a security group ID", "sg-0123456789abcdef0"),
    "subnetSelectorTerms.[].id": ("a subnet ID", "subnet-0123456789abcdef0"),
    "systemReserved.*": _QUANTITY,
    "terminationGracePeriod": (_DURATION, "48h"),
    "value": _LABEL_VALUE,
    "values.[]": _LABEL_VALUE,
    "version": ("a version number", '"3"'),
    "volumeSize": ("a whole number of Gi, G, Ti or T, up to 64T", "100Gi"),
}


def format_of(field: Field) -> tuple[str, str]:
    """A test holds that every pattern in the tables has one."""
    endings = (".".join(field.path[start:]) for start in range(len(field.path)))
    return next(FORMATS[ending] for ending in endings if ending in FORMATS)
