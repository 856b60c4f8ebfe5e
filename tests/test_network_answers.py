"""What `show --group` says of a group's way out and of its ports."""

from support import REPOSITORY

import eksnglint


def answers(case, group):
    result = eksnglint.show([str(REPOSITORY / "fixtures/cluster" / case)], group=group)
    origins = result.groups[0]["origins"]
    return [origin for origin in origins if origin["field"] in ("egress", "port")]


def test_a_closed_port_names_the_line_that_needs_it():
    egress, *ports = answers("low-port-closed-between-nodes", "general")
    assert egress["value"] == "open"
    assert egress["path"].endswith("network.tf")
    assert "the NAT gateway of module.vpc" in egress["note"]
    closed = [port for port in ports if not port["value"].endswith(" open")]
    assert [(port["value"], port["line"]) for port in closed] == [("TCP 80 closed", 27)]
    assert "the node security group" in closed[0]["note"]


def test_a_covering_rule_opens_it():
    _, *ports = answers("ok-low-port-closed-between-nodes", "general")
    assert "TCP 80 open" in [port["value"] for port in ports]


def test_built_in_pools_have_the_subnets_of_the_control_plane():
    egress, *_ = answers("auto-mode-in-control-plane-subnets", "system")
    assert egress["value"] == "closed"
    assert "module.vpc.intra_subnets" in egress["note"]


def test_nothing_is_called_open_outside_a_cluster_in_view():
    found = answers("selector-label-no-pool-has", "work")
    assert [(answer["field"], answer["unknown"]) for answer in found] == [
        ("egress", True),
        ("port", True),
    ]
