"""Finds the cluster and the pools that other jobs of the repository have for a job's classes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from eksnglint.config.config_finder import ConfigFinder
from eksnglint.config.settings import Config, Options
from eksnglint.engine.environments import DEFAULT
from eksnglint.engine.installed import with_rendered
from eksnglint.model.outcome import KnownCluster, Reach
from eksnglint.model.quantity import Minor
from eksnglint.model.span import UsageError
from eksnglint.sources.shared.manifest import Manifest
from eksnglint.workspace.job import Job
from eksnglint.workspace.jobs import Discovery, find_jobs
from eksnglint.workspace.memo import Memo


class Whereabouts(NamedTuple):
    """What one job, in one environment, says of the cluster that its objects are for."""

    folder: str
    environment: str
    has_own_cluster: bool = False
    tags: frozenset[str] = frozenset()  # The discovery tags that its classes select by.
    destination: str = ""  # The installer's name for the target cluster.

    @property
    def names(self) -> set[str]:
        """The cluster's likely name if no tag gives one: that of the destination or overlay."""
        return {(self.destination or self.environment).rpartition("/")[2]} - {"", DEFAULT}


class Alone(NamedTuple):
    """One job, read without its neighbours."""

    reach: Reach
    pools: dict[Whereabouts, list[Manifest]]


class Joined(NamedTuple):
    version: Minor | None
    pools: list[Manifest]
    reaches: list[Reach]  # Those of the jobs that supplied the version and pools.


ReadAlone = Callable[[Job, Config, Options], Alone]


class _Known:
    """What has been learned about other jobs, cached for the whole run."""

    def __init__(self) -> None:
        self.jobs: dict[str, Alone] = {}  # By folder.
        self.clusters: dict[tuple[str, Whereabouts], KnownCluster | None] = {}
        self.every_cluster: dict[str, list[KnownCluster]] = {}  # By the configuration's folder.

    @staticmethod
    def under(options: Options) -> _Known:
        key = "neighbours", options.store, options.variables, options.workspace
        return (options.memo or Memo()).once(key, _Known)


def remember(job: Job, reach: Reach, options: Options) -> None:
    """Caches the clusters of a job that was read in all environments, to avoid a second read."""
    is_whole = all(reach.environments.values()) and not options.kubernetes
    if is_whole and not job.lends_pools:
        _Known.under(options).jobs[job.folder] = Alone(reach, {})


class Neighbours:
    def __init__(self, job: Job, config: Config, options: Options, read_alone: ReadAlone) -> None:
        self._job, self._config, self._read_alone = job, config, read_alone
        # A cluster still exists when `--environment` leaves it out of this run.
        self._options = options._replace(environment=None)
        self._known = _Known.under(options)

    def joined(self, own: Whereabouts) -> Joined:
        try:
            cluster = None if own.has_own_cluster else self._cluster_of(own)
            lenders = [job for job in self._jobs() if job.lends_pools and job.folder != own.folder]
            pools = {job.folder: self._pools_for(own, job) for job in lenders}
        except UsageError:  # Another folder's configuration is wrong, which its own run reports.
            return Joined(None, [], [])
        sources = [folder for folder, lent in pools.items() if lent]
        sources += [cluster.folder] if cluster else []
        return Joined(
            cluster and cluster.version,
            [pool for lent in pools.values() for pool in lent],
            [self._known.jobs[folder].reach for folder in sources],
        )

    def may_add_nodes(self) -> bool:
        """Whether another job may declare nodes for this one's cluster."""
        others = [job for job in self._jobs() if job.folder != self._job.folder]
        has_own_cluster = "cluster" in self._job.holds
        return any(not has_own_cluster or "cluster" not in job.holds for job in others)

    def _pools_for(self, own: Whereabouts, lender: Job) -> list[Manifest]:
        pools = self._read(lender).pools
        alike = [where for where in pools if where.destination == own.destination != ""] or [
            where for where in pools if self._are_for_one_cluster(where, own)
        ]
        # Of several overlays for one cluster, it is not known which is applied.
        return pools[alike[0]] if len(alike) == 1 else []

    def _are_for_one_cluster(self, other: Whereabouts, own: Whereabouts) -> bool:
        cluster = self._cluster_of(other)
        if not cluster or (own.has_own_cluster and cluster.folder != own.folder):
            return False
        return cluster == self._cluster_of(own)

    def _cluster_of(self, where: Whereabouts) -> KnownCluster | None:
        key = self._config.folder, where
        if key not in self._known.clusters:
            self._known.clusters[key] = self._find_cluster(where)
        return self._known.clusters[key]

    def _find_cluster(self, where: Whereabouts) -> KnownCluster | None:
        if where.has_own_cluster:
            read = self._known.jobs.get(where.folder)
            every = read.reach.clusters if read else {}
            return _only(set(every.get(where.environment) or chain(*every.values())))
        if cluster := _only(set(islice(self._clusters(), 2))):
            is_another = where.tags and cluster.names and where.tags.isdisjoint(cluster.names)
            return None if is_another else cluster
        if not (names := where.tags or where.names):
            return None
        return _only({cluster for cluster in self._clusters() if cluster.names & names})

    def _clusters(self) -> Iterator[KnownCluster]:
        """Yields each cluster of the repository, reading jobs only as they are needed."""
        if (every := self._known.every_cluster.get(self._config.folder)) is not None:
            yield from every
            return
        seen: list[KnownCluster] = []
        used: set[str] = set()
        jobs = (job for job in self._jobs() if "cluster" in job.holds)
        for job in sorted(jobs, key=lambda job: job.may_be_used):
            if not (job.is_root and job.may_be_used and job.folder in used):
                reach = self._read(job).reach
                used |= reach.used
                seen += (own := list(dict.fromkeys(chain(*reach.clusters.values()))))
                yield from own
        self._known.every_cluster[self._config.folder] = seen

    def _read(self, job: Job) -> Alone:
        if job.folder not in self._known.jobs:
            options = self._options
            configs = ConfigFinder(options.settings_store, options.config_file, options.policies)
            self._known.jobs[job.folder] = self._read_alone(job, configs.of(job.folder), options)
        return self._known.jobs[job.folder]

    def _jobs(self) -> list[Job]:
        """Returns the jobs of the whole repository, even if only part of it is being checked."""
        around = self._job.surroundings
        if around is None:
            return []
        return around.memo.once(("jobs", self._config.folder), lambda: self._find(around.jobs))

    def _find(self, known: list[Job] | None) -> list[Job]:
        store, config, boundary = self._options.store, self._config, self._job.boundary
        if known is None and store.repository_of(boundary):
            known = find_jobs(
                store,
                [boundary],
                config.excludes,
                self._options.modules(config),
                partial(self._options.given_text, config),
                Discovery([], [], Counter(), {}),
                partial(with_rendered, store, config, config.excludes),
            )
        relevant = (job for job in known or () if job.holds)
        return [job for job in relevant if not config.excludes(job.folder)]


def _only(clusters: set[KnownCluster]) -> KnownCluster | None:
    return next(iter(clusters)) if len(clusters) == 1 else None
