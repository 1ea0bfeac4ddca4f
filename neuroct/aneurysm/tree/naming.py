"""Names the main arteries of the brain among centerlines."""

from collections.abc import Iterator, Sequence

import numpy as np

from neuroct.aneurysm.tree.anterior_circulation import name_anterior_circulation
from neuroct.aneurysm.tree.anterior_pair import settle_anterior_sides
from neuroct.aneurysm.tree.atlas import MAIN_ARTERIES, Artery, Side
from neuroct.aneurysm.tree.branches import Branch, Network, minimal_paths, runs_of
from neuroct.aneurysm.tree.posterior_circulation import name_posterior_circulation
from neuroct.aneurysm.tree.registration import find_pose
from neuroct.aneurysm.tree.routes import Routes
from neuroct.numerics.vectors import lengths


def name_arteries(branches: Sequence[Branch]) -> tuple[Branch, ...]:
    """The same lines with their names, split where the name changes. Without a circle of Willis, none has one."""
    if (pose := find_pose(branches)) is None:
        return tuple(branches)
    network = Network.of(branches)
    routes = Routes(network, pose)
    name_anterior_circulation(routes)
    name_posterior_circulation(routes)
    if (routes.names != "").any():
        _name_branches(routes)
        settle_anterior_sides(routes)
    return tuple(branch for rows in network.chains() for branch in _by_name(network, rows, routes))


def missing_arteries(branches: Sequence[Branch]) -> list[str]:
    """The main arteries that have no line. Some people lack one, and a scan may end before it."""
    return [name for name in MAIN_ARTERIES if all(branch.artery != name for branch in branches)]


def _name_branches(routes: Routes) -> None:
    """A cerebral artery's branches take its name. Those of the other arteries have names of their own, and get none."""
    network, trunks = routes.network, np.flatnonzero(routes.names != "")
    weights = network.steps_mm * (routes.radii_mm[network.edges] ** -2).mean(axis=1)
    costs, previous, _ = minimal_paths(network.weighted(weights), trunks)
    territories, steps_mm = _territories(routes.points), lengths(routes.points - routes.points[previous.clip(0)])
    order = np.argsort(costs)
    for row in order[previous[order] >= 0].tolist():
        routes.flow_mm[row] = routes.flow_mm[previous[row]] + steps_mm[row]
        if (name := routes.names[previous[row]]) in territories and territories[name][row]:
            routes.names[row] = name


def _territories(points: np.ndarray) -> dict[str, np.ndarray]:
    """Where each cerebral artery's branches can be, in mm. What strays beyond is another vessel that touches one."""
    territories: dict[str, np.ndarray] = {}
    for side in Side:
        out, back, up = (points * (side.value, 1, 1)).T
        regions = {
            Artery.MIDDLE: (out > np.clip(10 + back, 10, 25)) & (up > -30),  # the basal vein runs back nearer
            Artery.ANTERIOR: (np.abs(points[:, 0]) < 35) & (out > -4 - up.clip(0) / 2) & (up > -15),
            Artery.POSTERIOR: (out > -3) & (out < 60) & (up > -30),
        }
        territories |= {artery.on(side): region for artery, region in regions.items()}
    return territories


def _by_name(network: Network, rows: np.ndarray, routes: Routes) -> Iterator[Branch]:
    """A fork belongs to several arteries, so a branch's ends take the names of the points beside them."""
    names = routes.names[rows]
    if len(rows) > 2:
        names[[0, -1]] = names[[1, -2]]
    for name, part in runs_of(names):
        yield network.branch(rows[part] if routes.runs_with_flow(rows[part]) else rows[part][::-1], name)
