/* How many threads are worth starting. */
#ifndef NR_BASE_CPUS_H
#define NR_BASE_CPUS_H

/* The CPUs that the process may run on, or fewer if a container's quota lets it keep only fewer busy. */
int usable_cpus(void);

/*
 * The tightest CPU quota of a process's control groups and their parents, rounded up to whole CPUs; INT_MAX
 * if there is none. `membership` is its /proc/PID/cgroup, and `mount` is /sys/fs/cgroup.
 */
int cgroup_cpu_limit(const char *membership, const char *mount);

#endif
